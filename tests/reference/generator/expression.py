"""A piece of a worksheet, together with its expected value."""

from dataclasses import dataclass

import numpy as np

from comparison import Tolerance


@dataclass
class Expression:
    text: str
    value: np.ndarray | bool | int | float
    banded: bool = False
    tolerance: Tolerance | None = None  # None if the value is exact

    def __str__(self):
        return self.text

    @property
    def is_tensor(self):
        return isinstance(self.value, np.ndarray)
