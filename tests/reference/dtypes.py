"""The dtypes of a worksheet, and its rules for those that NumPy lacks."""

import ml_dtypes
import numpy as np

BOOL = np.dtype(bool)
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
FLOAT32 = np.dtype(np.float32)
FLOAT8 = [np.dtype(ml_dtypes.float8_e4m3fn), np.dtype(ml_dtypes.float8_e5m2)]
NOT_IN_NUMPY = [BFLOAT16, *FLOAT8]
INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = [np.dtype(np.float16), BFLOAT16, FLOAT32, np.dtype(np.float64)]
COMPLEX = [np.dtype(np.complex64), np.dtype(np.complex128)]
REAL = [BOOL, *INTEGERS, *FLOATS]


class Undefined(Exception):
    """The operation is not offered for these operands, or has no single right result."""


def row_major(array):
    return np.array(array, order="C", copy=True)


def widen(array):
    """Converts bfloat16 and float8 to float32, which is exact."""
    return array.astype(FLOAT32) if array.dtype in NOT_IN_NUMPY else array


def round_to_odd(array):
    """Converts to float32 so that a second rounding, to a narrower float, is correct."""
    exact = array.astype(np.longdouble)
    nearest = np.array(exact.astype(FLOAT32))
    bits = nearest.view(np.uint32)
    inexact_and_even = np.isfinite(nearest) & (nearest != exact) & (bits % 2 == 0)
    bits[...] = np.where(inexact_and_even, np.where(np.abs(nearest) > np.abs(exact), bits - 1, bits + 1), bits)
    return nearest


def cast(array, dtype):
    """Returns a row-major copy in another dtype, rounded once."""
    array = widen(array)
    if array.dtype in COMPLEX:
        raise Undefined
    if array.dtype.kind == "f" and dtype in INTEGERS:
        wide, limits = array.astype(np.float64), np.iinfo(dtype)
        if not np.all((wide > limits.min - 1.0) & (wide < limits.max + 1.0)):
            raise Undefined
    if dtype in NOT_IN_NUMPY:
        array = round_to_odd(array)  # ml_dtypes goes through float32, and would round twice.
    return row_major(array.astype(dtype))


def keeps_bfloat16(operands):
    """Whether the result is bfloat16, as it is when that meets only numbers, bools and 8-bit integers."""
    dtypes = {operand.dtype for operand in operands if isinstance(operand, np.ndarray)}
    return BFLOAT16 in dtypes and dtypes <= {BFLOAT16, BOOL, np.dtype(np.int8), np.dtype(np.uint8)}


def compute(function, *operands):
    """Calls a NumPy function on arrays and plain numbers, with bfloat16 and float8 computed as float32."""
    narrow = keeps_bfloat16(operands)

    def prepare(operand):
        if not isinstance(operand, np.ndarray):
            return widen(cast(np.array(float(operand)), BFLOAT16)) if narrow else operand
        if operand.dtype in COMPLEX:
            raise Undefined
        return widen(operand)

    result = np.asarray(function(*map(prepare, operands)))
    return row_major(result.astype(BFLOAT16) if narrow and result.dtype.kind == "f" else result)
