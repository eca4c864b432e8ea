"""Compares results with what NumPy gives."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np

from dtypes import FLOATS, widen


@dataclass
class Tolerance:
    """Accepts a cell within 4 units in the last place of its exact value, plus `slack`."""

    exact: np.ndarray
    slack: np.ndarray | float = 0.0

    def accepts(self, array):
        limits = ml_dtypes.finfo(array.dtype)
        exponent = np.floor(np.log2(np.abs(self.exact)))
        ulp = np.maximum(2.0**exponent * float(limits.eps), float(limits.smallest_subnormal))
        error = np.abs(widen(array).astype(self.exact.dtype) - self.exact)
        return np.isfinite(self.exact) & (error <= 4 * ulp + self.slack)


def assert_same(got, expected, tolerance=None, label="the result"):
    """Asserts equal shapes, dtypes and cells. Without a tolerance, zeros have equal signs too. All NaNs are equal."""
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype), (
        f"{label} is {got.dtype} {got.shape}, expected {expected.dtype} {expected.shape}"
    )
    ours, theirs = widen(got), widen(expected)
    right = ours == theirs
    if tolerance:
        right = right | tolerance.accepts(got)
    elif theirs.dtype.kind == "f":
        right = right & (np.signbit(ours) == np.signbit(theirs))
    wrong = np.argwhere(~np.asarray(right | (np.isnan(ours) & np.isnan(theirs))))
    if len(wrong):
        at = tuple(wrong[0].tolist())
        raise AssertionError(f"{label}: {len(wrong)} cells differ; at {at} is {got[at]!r}, expected {expected[at]!r}")


def assert_close(got, expected, label="the result"):
    """Allows for rounding at the scale of the largest cell: the libraries round at other points of a formula."""
    tolerance = None
    if expected.dtype in FLOATS:
        exact = expected.astype(np.float64)
        scale = np.abs(exact[np.isfinite(exact)]).max(initial=1)
        tolerance = Tolerance(exact, 4 * scale * float(ml_dtypes.finfo(expected.dtype).eps))
    assert_same(got, expected, tolerance, label)
