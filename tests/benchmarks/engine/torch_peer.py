"""Runs worksheet lines in PyTorch, and prints the shortest time of the last: torch_peer.py WORKERS LINE..."""

import ctypes
import os
import sys
import timeit

# Two threads that are free to move may share a core for a whole measurement.
os.environ["OMP_PROC_BIND"] = "true"

import torch

M_TRIM_THRESHOLD = -1
M_MMAP_MAX = -4
ROUNDS = 8


def keep_freed_pages():
    """The engine writes a result into the pages of the last one, so PyTorch is spared the page faults too."""
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, -1)


def rand(*shape, seed=0, dtype=None):
    return torch.rand(*shape, generator=torch.manual_seed(seed), dtype=dtype)


def main():
    workers, *inputs, timed = sys.argv[1:]
    keep_freed_pages()
    torch.set_num_threads(int(workers))
    names = vars(torch) | {"rand": rand}
    exec("\n".join(inputs), names)
    # As between the engine's rounds, a large copy pushes the operands out of the cache.
    source, target = torch.ones(2, 1 << 26)
    print(min(timeit.repeat(timed, lambda: target.copy_(source), globals=names, repeat=ROUNDS, number=1)))


if __name__ == "__main__":
    main()
