"""Times local alignments of pairs with parasail, and reports as time_align.c does.

Its striped, scan and diagonal routines are tried in each width on a sample, and the fastest that does not
saturate is timed. Reading the files is not.
"""

import argparse
import ctypes
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import fasta
from measure import EXIT_SKIPPED

SAMPLE_PAIRS, SAMPLE_LETTERS = 1000, 8000
PAIRS_IN_TASK = 500


class Side:
    def __init__(self, sequences: list[bytes]) -> None:
        self.letters = b"".join(sequences)
        self.offsets = np.cumsum([0, *map(len, sequences)], dtype=np.int64)


class Parasail:
    def __init__(self, args: argparse.Namespace) -> None:
        import parasail

        self.library = ctypes.CDLL(str(Path(parasail.__file__).with_name("libparasail.so")))
        self.loop = ctypes.CDLL(str(args.loop.resolve())).align_pairs
        match, mismatch, *self.gaps = args.scoring
        self.matrix = parasail.matrix_create("ACGT", match, mismatch) if match else parasail.blosum62
        self.cigars: bool = args.detail == "cigar"

    def routines(self) -> list[str]:
        family = "sw_trace" if self.cigars else "sw"
        ways = product(("striped", "scan", "diag"), ("sat", "16", "32"))
        return [f"{family}_{way}_{width}" for way, width in ways]

    def time(
        self, routine: str, queries: Side, targets: Side, threads: int
    ) -> tuple[float, NDArray[np.int32]]:
        names = [routine, "result_get_score", "result_is_saturated", "result_free"]
        names += ["result_get_cigar", "cigar_free"] if self.cigars else []
        calls = (ctypes.c_void_p * 6)(
            *(ctypes.cast(self.library[f"parasail_{n}"], ctypes.c_void_p) for n in names)
        )
        scores = np.empty(len(queries.offsets) - 1, np.int32)

        def align(first: int) -> None:
            count = ctypes.c_int64(min(PAIRS_IN_TASK, len(scores) - first))
            self.loop(
                *(calls, self.matrix.pointer, *self.gaps, queries.letters, queries.offsets[first:].ctypes),
                *(targets.letters, targets.offsets[first:].ctypes, count, scores[first:].ctypes),
            )

        start = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(align, range(0, len(scores), PAIRS_IN_TASK)))
        return time.perf_counter() - start, scores


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=2)
    parser.add_argument("--scoring", type=int, nargs=4, required=True, help="as in pairs.py")
    parser.add_argument("--detail", choices=("end", "cigar"), required=True)
    parser.add_argument("--loop", type=Path, required=True)
    for name in ("--threads", "--passes"):
        parser.add_argument(name, type=int, required=True)
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    try:
        peer = Parasail(args)
    except ImportError as error:
        print(error, file=sys.stderr)
        return EXIT_SKIPPED
    both = [fasta.read(path) for path in args.files]
    queries, targets = map(Side, both)
    few_queries, few_targets = (Side([s[:SAMPLE_LETTERS] for s in side[:SAMPLE_PAIRS]]) for side in both)

    def cost(routine: str) -> float:
        """In processor time, which other work on the machine does not disturb."""
        start = time.process_time()
        peer.time(routine, few_queries, few_targets, 1)
        return time.process_time() - start

    for routine in sorted(peer.routines(), key=cost):
        cold, scores = peer.time(routine, queries, targets, args.threads)
        if scores.min() >= 0:
            break
    warm = [peer.time(routine, queries, targets, args.threads)[0] for _ in range(args.passes - 1)]

    print(f"detail\t{args.detail}")
    for seconds in (cold, *warm):
        print(f"pass\t{seconds:.6f}")
    print(f"sums\t{scores.sum(dtype=np.int64)}\t{scores @ np.arange(1, len(scores) + 1)}")
    print(f"placement\tversion {metadata.version('parasail')}, {routine}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
