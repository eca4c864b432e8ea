"""Reductions of a whole tensor."""

import numpy as np

from comparison import Tolerance
from dtypes import FLOAT8, Undefined, compute, row_major, widen
from generator.expression import Expression

REDUCTIONS = ["min", "max", "sum", "mean", "any", "all"]


def reduce(name, x):
    function, text = getattr(np, name), f"{name}({x})"
    if x.value.dtype in FLOAT8 or (name == "mean" and not x.value.size):
        raise Undefined
    result = compute(function, x.value)
    if result.dtype.kind in "biu":
        return Expression(text, result)

    wide = widen(x.value).astype(np.longdouble)
    exact = np.asarray(function(wide))
    if name in ("min", "max"):
        # These are exact, but for the choice between 0.0 and -0.0.
        return Expression(text, result, tolerance=Tolerance(exact) if exact == 0 else None)

    # A float64 sum rounds at each step, and may overflow in one order and not in another.
    if np.abs(wide[np.isfinite(wide)]).sum() > 1e300:
        raise Undefined
    tolerance = Tolerance(exact, slack=1e-13 * function(np.abs(wide)))
    return Expression(text, row_major(exact.astype(np.float64).astype(result.dtype)), tolerance=tolerance)
