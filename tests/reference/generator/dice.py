"""The random choices of one worksheet."""

import random

import numpy as np


class Dice(random.Random):
    """Random numbers that depend on the seed alone, and not on the release of NumPy."""

    def __init__(self, seed):
        super().__init__(seed)
        self.arrays = np.random.RandomState(self.getrandbits(32))
        self.tried = set()
        self.succeeded = set()

    def chance(self, probability):
        return self.random() < probability

    def axis(self, array):
        """Returns an axis, counted from either end."""
        return self.randrange(-array.ndim, array.ndim)

    def permutation(self, count):
        return tuple(self.sample(range(count), count))

    def call_one(self, weights, *arguments):
        """Calls one function of a {function: weight} table, and records whether it gave a result."""
        (function,) = self.choices(list(weights), weights.values())
        self.tried.add(function)
        result = function(*arguments)
        self.succeeded.add(function)
        return result
