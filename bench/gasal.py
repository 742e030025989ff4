"""Times GASAL2, given its test program."""

import re
import subprocess
from pathlib import Path

from measure import FailedError, Timing
from pairs import Pairs

FLAGS = {"end": [], "span": ["-s"], "host-span": ["-s"], "cigar": ["-t"]}
MOST_THREADS = 8  # each has two streams, and their buffers


def time_pairs(program: Path, pairs: Pairs, detail: str, threads: int, passes: int, score_sum: int) -> Timing:
    """By its own clock, which runs from host memory to host memory. The cold pass prints the scores."""
    match, mismatch, gap_open, gap_extend = pairs.scoring
    command = [program.absolute(), "-y", "local", "-n", min(threads, MOST_THREADS), *FLAGS[detail]]
    command += ["-a", match, "-b", -mismatch, "-q", gap_open - gap_extend, "-r", gap_extend]
    timing = Timing(placement="same score sum; host memory to host memory")
    for number in range(passes):
        words = [str(word) for word in (*command, *["-p"] * (number == 0), pairs.queries, pairs.targets)]
        try:
            with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
                assert process.stdout and process.stderr
                found = sum(
                    int(score) for line in process.stdout for score in re.findall(rb"\tscore=(\d+)", line)
                )
                log = process.stderr.read().decode(errors="replace")
        except OSError as error:
            raise FailedError(f"cannot run {program}: {error.strerror}") from error
        clock = re.search(r"Total execution time \(in milliseconds\): (\S+)", log)
        if not clock:
            raise FailedError(f"it ended with {process.returncode}: {log.strip()[-300:]}")
        if number == 0 and found != score_sum:
            raise FailedError(f"its scores sum to {found:,}")
        timing.passes.append(float(clock[1]) / 1e3)
    return timing
