"""Shows, records and compares NumPy and PyTorch tensors with Stridescope. docs/python.md is the manual."""

from stridescope._compare import assert_close, compare
from stridescope._dumps import save
from stridescope._record import record
from stridescope._report import Drift, Explanation, Fix, Pair, Place, Report
from stridescope._show import show
from stridescope_hand_over import StridescopeError

__all__ = [
    "Drift",
    "Explanation",
    "Fix",
    "Pair",
    "Place",
    "Report",
    "StridescopeError",
    "assert_close",
    "compare",
    "record",
    "save",
    "show",
]
