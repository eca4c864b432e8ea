"""Draws writes. Each changes NumPy's array as its last act, and returns the line."""

import numpy as np

from dtypes import INTEGERS, REAL, Undefined, cast, compute, widen
from generator.pointwise import ARITHMETIC, COMPARISONS, draw_operand
from generator.sources import draw_number
from generator.views import draw_index, index_text
from memory import overlaps_itself


def converted(operand, dtype):
    """Returns the operand in the target's dtype. A plain integer that does not fit is an error."""
    if dtype in INTEGERS and isinstance(operand.value, int):
        return np.array(operand.value, dtype)
    return cast(np.asarray(operand.value), dtype)


def store(target, values):
    """Writes in row-major order, so that the last step wins where cells overlap."""
    target.flat[:] = np.broadcast_to(values, target.shape).ravel()


def draw_target(dice, x):
    """Returns the text of an indexed part of x, and a view of it."""
    index = draw_index(dice, x.value.shape)
    return f"{x}[{index_text(index)}]", x.value[index if ... in index else (*index, ...)]


def assignment(sheet, x):
    text, target = draw_target(sheet.dice, x)
    operand = draw_operand(sheet, target.shape, target.dtype, depth=1)
    store(target, converted(operand, target.dtype))
    return f"{text} = {operand}"


def update(sheet, x):
    text, target = draw_target(sheet.dice, x) if sheet.dice.chance(0.5) else (x.text, x.value)
    operand = draw_operand(sheet, target.shape, target.dtype, depth=1)
    sign = sheet.dice.choice(list(ARITHMETIC))
    result = compute(ARITHMETIC[sign], target, operand.value)
    if not np.can_cast(widen(result).dtype, widen(target).dtype, "same_kind"):
        raise Undefined
    store(target, cast(result, target.dtype))
    return f"{text} {sign}= {operand}"


def shift(sheet, x):
    """Copies a part of x onto a part that overlaps it."""
    if overlaps_itself(x.value):
        raise Undefined
    leading = [slice(None)] * sheet.dice.randrange(x.value.ndim)
    parts = sheet.dice.sample([slice(1, None), slice(None, -1), slice(None, 0, -1)], 2)
    target, source = ((*leading, part) for part in parts)
    x.value[target] = x.value[source].copy()
    return f"{x}[{index_text(target)}] = {x}[{index_text(source)}]"


def flat_write(sheet, x):
    position, number = sheet.dice.randrange(-x.value.size, x.value.size), draw_number(sheet.dice)
    x.value.flat[position] = converted(number, x.value.dtype)
    return f"{x}.flat[{position}] = {number}"


def masked_write(sheet, x):
    if overlaps_itself(x.value):
        raise Undefined
    limit, number = draw_number(sheet.dice), draw_number(sheet.dice)
    sign = sheet.dice.choice(list(COMPARISONS))
    x.value[compute(COMPARISONS[sign], x.value, limit.value)] = converted(number, x.value.dtype)
    return f"{x}[{x} {sign} {limit}] = {number}"


WRITES = {assignment: 35, update: 27, shift: 15, flat_write: 8, masked_write: 15}


def draw_write(sheet, x):
    array = x.value
    is_broadcast = any(stride == 0 and extent > 1 for stride, extent in zip(array.strides, array.shape, strict=True))
    if array.dtype not in REAL or is_broadcast or not array.flags.writeable:
        raise Undefined
    return sheet.dice.call_one(WRITES, sheet, x)
