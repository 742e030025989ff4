"""Compares three short series with each other, and finds two of them in a longer signal."""

import warpmatch as wm

shapes = [[0, 1, 3, 1, 0], [0, 0, 1, 4, 1, 0], [4, 3, 2, 1]]
for row in wm.dtw_matrix(shapes, radius=2):
    print(*(f"{distance:.2f}" for distance in row))

recording = wm.Signal([7, 7, 0, 1, 1, 3, 3, 3, 1, 0, 7, 7, 4, 3, 2, 2, 2, 1, 7])
matches = recording.locate(shapes, k=1, max_distance=0.5)
for shape, (begin, end) in enumerate(zip(matches.begin[:, 0], matches.end[:, 0], strict=True)):
    if begin >= 0:
        print(f"shape {shape} lies at {begin}-{end}")
