"""Draws pointwise operations. `depth` bounds how deeply they nest."""

import math
import operator

import numpy as np

from comparison import Tolerance
from dtypes import BFLOAT16, BOOL, FLOAT8, FLOATS, INTEGERS, REAL, Undefined, cast, compute, row_major, widen
from generator.expression import Expression
from generator.sources import COMMON_DTYPES, draw_number, draw_source
from generator.views import draw_bands, flipped

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
OPERATORS = ARITHMETIC | COMPARISONS


def without_zero_ties(function):
    """Wraps maximum or minimum: NumPy leaves the choice between 0.0 and -0.0 to the CPU."""

    def checked(a, b):
        x, y = (np.asarray(each).astype(np.result_type(a, b)) for each in (a, b))
        if np.any((x == 0) & (y == 0) & (np.signbit(x) != np.signbit(y))):
            raise Undefined
        return function(a, b)

    return checked


def where(mask, yes, no):
    """np.where, but a plain number that does not fit the result is an error."""
    dtype = np.result_type(yes, no)
    return np.where(mask, np.array(yes, dtype), np.array(no, dtype))


EXTREMES = {"maximum": without_zero_ties(np.maximum), "minimum": without_zero_ties(np.minimum)}
UNARY = {name: getattr(np, name) for name in ["negative", "invert", "abs", "floor", "isnan", "isinf"]}
UNARY["relu"] = lambda x: EXTREMES["maximum"](x, x.dtype.type(0))
# PyTorch's sqrt is not correctly rounded on every CPU.
TRANSCENDENTAL = {name: getattr(np, name) for name in ["sqrt", "exp", "log", "sin", "cos", "tanh"]}
ACTIVATIONS = {
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "gelu": lambda x: x * np.vectorize(math.erfc, otypes=[float])(-x / math.sqrt(2)) / 2,
}


def apply(text, function, *operands):
    """Computes a function. The result is banded if an operand is, and all tensors have one shape."""
    shapes = {operand.value.shape for operand in operands if operand.is_tensor}
    banded = len(shapes) == 1 and any(operand.banded for operand in operands)
    return Expression(text, compute(function, *(operand.value for operand in operands)), banded)


def broadcasts_to(shape, target):
    return len(shape) <= len(target) and all(n in (1, m) for n, m in zip(shape[::-1], target[::-1], strict=False))


def draw_permuted_source(sheet, shape, dtype):
    """Draws a new tensor that broadcasts to the shape, with its axes in any order in memory."""
    dice = sheet.dice
    if dice.chance(0.45):
        shape = tuple(dice.choice([1, n]) for n in shape[dice.randint(0, len(shape)) :])
    axes = dice.permutation(len(shape)) if dice.chance(0.5) else tuple(range(len(shape)))
    if dtype not in REAL or dice.chance(0.4):
        dtype = dice.choice(COMMON_DTYPES)
    source = draw_source(sheet, tuple(shape[axis] for axis in np.argsort(axes)), dtype)
    tensor = Expression(f"{source}.permute({axes})", source.value.transpose(axes))
    return draw_bands(dice, tensor) if dice.chance(0.1) else tensor


def draw_operand(sheet, shape, dtype, depth):
    """Draws a number, or a tensor that broadcasts to the shape and often has this dtype."""
    dice = sheet.dice
    if dice.chance(0.22):
        return draw_number(dice)
    fitting = [tensor for tensor in sheet.exact_tensors() if broadcasts_to(tensor.value.shape, shape)]
    if fitting and dice.chance(0.5):
        tensor = dice.choice(fitting)
        if tensor.value.ndim and not tensor.banded and dice.chance(0.4):
            tensor = flipped(dice, tensor.text, tensor.value)
    else:
        tensor = draw_permuted_source(sheet, shape, dtype)
    return draw_pointwise(sheet, tensor, depth - 1) if depth > 0 and dice.chance(0.35) else tensor


def draw_pair(sheet, x, depth):
    """Returns x and an operand for it, in either order."""
    return sheet.dice.sample([x, draw_operand(sheet, x.value.shape, x.value.dtype, depth)], 2)


def binary(sheet, x, depth):
    a, b = draw_pair(sheet, x, depth)
    sign = sheet.dice.choice([*OPERATORS, *"+-*+-*/"])
    return apply(f"({a} {sign} {b})", OPERATORS[sign], a, b)


def extreme(sheet, x, depth):
    a, b = draw_pair(sheet, x, depth)
    name = sheet.dice.choice(list(EXTREMES))
    return apply(f"{name}({a}, {b})", EXTREMES[name], a, b)


def select(sheet, x, depth):
    yes, no = draw_pair(sheet, x, depth)
    mask = draw_operand(sheet, x.value.shape, BOOL, depth)
    if not mask.is_tensor:
        mask = apply(f"({x} > {mask})", operator.gt, x, mask)
    truth = Expression(mask.text, cast(mask.value, BOOL), mask.banded)
    result = apply(f"select({mask}, {yes}, {no})", where, truth, yes, no)
    result.banded &= yes.is_tensor and no.is_tensor
    return result


def astype(sheet, x, _depth):
    dtype = sheet.dice.choice(REAL * 3 + FLOAT8)
    return Expression(f"{x}.astype({dtype})", cast(x.value, dtype), x.banded)


def integer_power(sheet, x, _depth):
    if x.value.dtype not in INTEGERS:
        raise Undefined
    exponent = sheet.dice.choice([0, 1, 2, 3, 7, 65])
    return apply(f"({x} ** {exponent})", lambda base: base**exponent, x)


def clamp(sheet, x, _depth):
    if x.value.dtype == BOOL:
        raise Undefined
    bounds = sheet.dice.choice([(1, 5), (0.5, 2.5), (5, 1), (-0.25, 100)])
    low, high = (Expression(str(bound), bound) for bound in bounds)
    return apply(f"clamp({x}, {low}, {high})", lambda a, lo, hi: np.minimum(np.maximum(a, lo), hi), x, low, high)


def unary(sheet, x, _depth):
    name = sheet.dice.choice(list(UNARY))
    return apply(f"{name}({x})", UNARY[name], x)


EXACT_OPERATIONS = {binary: 52, extreme: 8, select: 12, astype: 13, integer_power: 3, clamp: 3, unary: 9}


def draw_pointwise(sheet, x, depth):
    """Draws operations on x whose result is exact to the bit."""
    if depth > 0 and sheet.dice.chance(0.6):
        x = draw_pointwise(sheet, x, depth - 1)
    return sheet.dice.call_one(EXACT_OPERATIONS, sheet, x, depth)


def draw_inexact(dice, x):
    """Draws a function whose result has the tolerance that docs/worksheet.md states."""
    if x.value.dtype not in FLOATS + FLOAT8:
        raise Undefined
    name, function = dice.choice(list((TRANSCENDENTAL | ACTIVATIONS).items()))
    array = widen(x.value)
    exact = np.asarray(function(array.astype(np.longdouble if array.itemsize == 8 else np.float64)))
    slack = 1e-6 * np.maximum(1, np.abs(exact)) if name in ACTIVATIONS else 0.0
    dtype = BFLOAT16 if x.value.dtype == BFLOAT16 else array.dtype
    return Expression(f"{name}({x})", row_major(exact.astype(dtype)), x.banded, Tolerance(exact, slack))
