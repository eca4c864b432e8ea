"""Times `show` of 1 GB beside `numpy.save` of it into the same folder. It needs NumPy, the package and a display."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from stridescope import show

ROUNDS = 7


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main():
    x = np.random.default_rng(0).random((16_000, 15_625), dtype="f4")
    shown, saved = [], []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(ROUNDS):
            saved.append(seconds_of(lambda: np.save(Path(folder, "x.npy"), x)))
            Path(folder, "x.npy").unlink()
            shown.append(seconds_of(lambda: show(x)))
            # The window reads the tensor meanwhile, which must not slow the next save.
            time.sleep(3)
    show_seconds, save_seconds = statistics.median(shown), statistics.median(saved)
    print(f"show {show_seconds:.2f} s, numpy.save {save_seconds:.2f} s: {show_seconds / save_seconds:.2f} times")


if __name__ == "__main__":
    main()
