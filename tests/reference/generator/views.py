"""Draws layout operations. Each takes the dice, the text of a tensor and its array."""

import math

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from dtypes import FLOATS, INTEGERS, REAL, Undefined, row_major
from generator.expression import Expression
from memory import storage_of


def draw_slice(dice, extent):
    if dice.chance(0.2):
        start, stop = (dice.choice([None, dice.randint(-extent - 2, extent + 2)]) for _ in range(2))
        return slice(start, stop, dice.choice([None, 1, -1, 2, -2, 3, -5]))
    stepped = [slice(None, None, step) for step in (None, -1, 2, -2)]
    return dice.choice(stepped + ([slice(1, None), slice(None, -1)] if extent > 1 else []))


def draw_index(dice, shape):
    """Returns a tuple of integers, slices, None and at most one ellipsis."""
    items = [dice.randrange(-n, n) if n and dice.chance(0.16) else draw_slice(dice, n) for n in shape]
    if dice.chance(0.2):
        first, last = sorted(dice.randint(0, len(items)) for _ in range(2))
        items[first:last] = [...]
    elif dice.chance(0.25):
        del items[dice.randint(0, len(items)) :]
    if dice.chance(0.15):
        items.insert(dice.randint(0, len(items)), None)
    return tuple(items) or (...,)


def index_text(index):
    def item_text(item):
        if isinstance(item, slice):
            return ":".join("" if part is None else str(part) for part in (item.start, item.stop, item.step))
        return "..." if item is ... else str(item)

    return ", ".join(map(item_text, index))


def indexed(dice, x, array):
    index = draw_index(dice, array.shape)
    return Expression(f"{x}[{index_text(index)}]", np.asarray(array[index]))


def permuted(dice, x, array):
    axes = dice.permutation(array.ndim)
    return Expression(f"{x}.permute({axes})", array.transpose(axes))


def transposed(dice, x, array):
    attribute = dice.choice(["T", "mT"])
    return Expression(f"{x}.{attribute}", getattr(array, attribute))


def flipped(dice, x, array):
    axis = dice.axis(array)
    return Expression(f"flip({x}, {axis})", np.flip(array, axis))


def moved(dice, x, array):
    name, function = dice.choice([("movedim", np.moveaxis), ("transpose", np.swapaxes)])
    first, second = dice.axis(array), dice.axis(array)
    return Expression(f"{x}.{name}({first}, {second})", function(array, first, second))


def reshaped(dice, x, array):
    if not array.size:
        raise Undefined
    shape, rest = [], array.size
    for _ in range(dice.randint(0, 3)):
        shape.append(dice.choice([n for n in [*range(1, 40), *array.shape] if rest % n == 0]))
        rest //= shape[-1]
    shape.insert(dice.randint(0, len(shape)), dice.choice([rest, -1]))
    order = dice.choice("CCCF")
    return Expression(f'{x}.reshape({tuple(shape)}, order="{order}")', array.reshape(shape, order=order))


def unsqueezed(dice, x, array):
    axis = dice.randint(-array.ndim - 1, array.ndim)
    return Expression(f"{x}.unsqueeze({axis})", np.expand_dims(array, axis))


def squeezed(_dice, x, array):
    return Expression(f"{x}.squeeze()", array.squeeze())


def broadcast(dice, x, array):
    leading = [dice.randint(1, 3)] * dice.randint(0, 1)
    shape = (*leading, *(dice.choice([1, 2, 5, 17]) if n == 1 else n for n in array.shape))
    # np.broadcast_to alone would make every later view read-only.
    return Expression(f"broadcast_to({x}, {shape})", as_strided(array, shape, np.broadcast_to(array, shape).strides))


def diagonal(dice, x, array):
    offset, (first, second) = dice.randint(-2, 2), dice.sample(range(array.ndim), 2)
    view = array.diagonal(offset, first, second)
    view.flags.writeable = True
    return Expression(f"diagonal({x}, {offset}, {first}, {second})", view)


def unfolded(dice, x, array):
    axis = dice.randrange(array.ndim)
    size, step = dice.randint(1, min(array.shape[axis], 9)), dice.randint(1, 4)
    windows = sliding_window_view(array, size, axis, writeable=True)
    return Expression(f"{x}.unfold({axis}, {size}, {step})", windows[*[slice(None)] * axis, ::step])


def chunked(dice, x, array):
    axis = dice.randrange(array.ndim)
    count = dice.choice([n for n in (1, 2, 3, 4) if n <= array.shape[axis] and array.shape[axis] % n == 0])
    chosen = dice.randrange(count)
    return Expression(f"chunk({x}, {count}, axis={axis})[{chosen}]", np.split(array, count, axis)[chosen])


def reinterpreted(dice, x, array):
    if array.dtype not in INTEGERS or not array.size:
        raise Undefined
    dtype = dice.choice([dtype for dtype in INTEGERS + FLOATS if dtype.itemsize == array.itemsize])
    return Expression(f"{x}.view({dtype})", array.view(dtype))


def strided(dice, x, array):
    if not array.size:
        raise Undefined
    cells = storage_of(array).ravel("K").view(array.dtype)
    shape = tuple(dice.randint(1, 6 if cells.size < 1000 else 70) for _ in range(dice.randint(1, 3)))
    strides = tuple(dice.randint(-4, 9) * dice.choice([1, 1, 16]) for _ in shape)
    spans = [stride * (extent - 1) for stride, extent in zip(strides, shape, strict=True)]
    below, above = -sum(span for span in spans if span < 0), sum(span for span in spans if span > 0)
    offset = dice.randrange(below, cells.size - above)
    view = as_strided(cells[offset:], shape, [stride * array.itemsize for stride in strides])
    return Expression(f"as_strided({x}, {shape}, {strides}, {offset})", view)


RARE_VIEWS = [transposed, flipped, moved, unsqueezed, squeezed, broadcast, diagonal, unfolded, chunked, reinterpreted]
VIEWS = {indexed: 5, permuted: 3, reshaped: 3, strided: 2} | dict.fromkeys(RARE_VIEWS, 1)


def draw_view(dice, tensor):
    """Applies a layout operation, which gathers a banded tensor first."""
    return dice.call_one(VIEWS, dice, tensor.text, row_major(tensor.value) if tensor.banded else tensor.value)


def draw_copy(dice, tensor):
    """Applies a function that copies, or one that copies only if the layout is not the wanted one."""
    name = "gather" if tensor.banded else dice.choice(["clone", "contiguous", "asfortranarray"])
    order = "F" if name == "asfortranarray" else "C"
    copy = True if name in ("gather", "clone") else None
    return Expression(f"{name}({tensor})", np.array(tensor.value, order=order, copy=copy))


def draw_bands(dice, tensor):
    array = tensor.value
    if not array.ndim or not array.size or array.dtype not in REAL or math.prod(array.shape[:-3]) > 2000:
        raise Undefined
    height = array.shape[-2 if array.ndim > 1 else 0]
    if dice.chance(0.5):
        plan = f"depth={dice.randint(0, min(4, height.bit_length() - 1))}"
    else:
        cuts = sorted(dice.sample(range(1, height), dice.randint(0, min(5, height - 1))))
        plan = f"rows={np.diff([0, *cuts, height]).tolist()}"
    return Expression(f"bands({tensor}, {plan})", row_major(array), banded=True)
