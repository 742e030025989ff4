"""Finds the parks that some visitors are in, and for each visitor the nearest park."""

import shapely

import warpmatch as wm

square, pond = [(0, 0), (6, 0), (6, 6), (0, 6)], [(2, 2), (4, 2), (4, 4), (2, 4)]
parks = [shapely.Polygon(square, [pond]), shapely.Polygon([(8, 0), (12, 0), (8, 3)])]
visitors = shapely.points([(1, 1), (3, 3.5), (9, 1), (7, 1)])

for visitor, park in zip(*wm.join(visitors, parks, predicate="within"), strict=True):
    print(f"visitor {visitor} is in park {park}")
for visitor, park, distance in zip(*wm.nearest(visitors, parks), strict=True):
    print(f"visitor {visitor} is {distance:.2f} from park {park}")
