"""Draws the tensors that a worksheet starts from: built ones, and files with awkward values."""

import math

import numpy as np

from dtypes import BOOL, COMPLEX, FLOAT8, FLOAT32, FLOATS, INTEGERS, NOT_IN_NUMPY, REAL, Undefined, cast, row_major
from generator.expression import Expression

COMMON_DTYPES = REAL + FLOATS + [FLOAT32] * 3
ANY_DTYPE = COMMON_DTYPES * 3 + FLOAT8 + COMPLEX
NUMBERS = [0, 1, 2, 3, -1, -2, 7, 127, 255, -128, 1000, 2**31, 2**40 + 1, 0.5, -0.5, 0.1, 2.0, 1e-3, 1e10, -0.0, True]
SPECIAL_FLOATS = [
    np.nan,
    np.inf,
    -np.inf,
    0.0,
    -0.0,
    1,
    -1,
    65504,
    65520,
    1e-40,
    5e-324,
    6e-8,
    3.4e38,
    2.0**53,
    2.0**63,
]

# Extents on both sides of the sizes of vectors, tiles and chunks.
BOUNDARY_EXTENTS = [2**power + step for power in range(1, 17) for step in (-1, 0, 1)]


def draw_shape(sheet):
    dice = sheet.dice
    while True:
        if sheet.small:
            rank = dice.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 7])
            shape = dice.choices([0] + [1, 1, 2, 2, 3, 3, 4, 5, 6, 7] * 3, k=rank)
        else:
            extents = [*dice.sample(BOUNDARY_EXTENTS, 3), *(dice.randint(1, top) for top in (5, 5, 300, 300, 3000))]
            shape = dice.sample(extents, dice.randint(1, 5))
        if math.prod(shape) <= sheet.max_cells:
            return tuple(shape)


def draw_number(dice):
    number = dice.choice(NUMBERS)
    return Expression(f"({number!r})", number)


def sprinkle(dice, cells, special):
    """Replaces about a sixth of the cells by special values."""
    chosen = dice.arrays.random_sample(cells.size) < 1 / 6
    cells[chosen] = dice.arrays.choice(np.array(special, cells.dtype), chosen.sum())
    return cells


def draw_integers(dice, count, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    if dice.chance(0.5):
        return dice.arrays.randint(max(low, -20), 20, count, dtype)
    return sprinkle(dice, dice.arrays.randint(low, high, count, dtype), [low, high, high - 1, 0, 1, -1 if low else 2])


def draw_floats(dice, count, dtype):
    if dice.chance(0.15):
        return np.frombuffer(dice.randbytes(count * dtype.itemsize), dtype)
    cells = dice.arrays.standard_normal(count) * dice.choice([1, 1, 10, 100, 1e-5, 1e4])
    if dice.chance(0.3):
        cells = np.round(cells)
    return (sprinkle(dice, cells, SPECIAL_FLOATS) if dice.chance(0.4) else cells).astype(dtype)


def draw_array(dice, shape, dtype):
    count = math.prod(shape)
    if dtype == BOOL:
        cells = dice.arrays.random_sample(count) < dice.choice([0.5, 0.5, 0.02, 0.98])
    elif dtype in INTEGERS:
        cells = draw_integers(dice, count, dtype)
    elif dtype in COMPLEX:
        cells = dice.arrays.standard_normal(2 * count).view(np.complex128).astype(dtype)
    else:
        cells = draw_floats(dice, count, dtype)
    return row_major(cells.reshape(shape))


def arange(sheet, shape, dtype):
    if dtype not in REAL:
        raise Undefined
    start, step = sheet.dice.randint(-50, 50), sheet.dice.choice([1, 1, 3, -2])
    stop = start + math.prod(shape) * step
    text = f"arange({start}, {stop}, {step}).astype({dtype}).reshape({shape})"
    return Expression(text, cast(np.arange(start, stop, step), dtype).reshape(shape))


def constant(sheet, shape, dtype):
    if dtype not in REAL:
        raise Undefined
    name, argument, fill = sheet.dice.choice([("zeros", "", 0), ("ones", "", 1), ("full", " 7,", 7)])
    return Expression(f"{name}({shape},{argument} dtype={dtype})", np.full(shape, fill, dtype))


def raw_file(sheet, shape, dtype):
    if 0 in shape:
        raise Undefined
    dice, path = sheet.dice, sheet.new_file(".bin")
    array = draw_array(dice, shape, dtype)
    offset = dice.choice([0, 0, 1, 3, 8, 64, 4090])
    order = "big" if dice.chance(0.12) else "little"
    words = array if dtype in COMPLEX else array.view(f"u{dtype.itemsize}")
    path.write_bytes(bytes(offset) + (words.byteswap() if order == "big" else words).tobytes())
    return Expression(f'load_raw("{path.name}", {dtype}, {shape}, offset={offset}, byteorder="{order}")', array)


def npy_file(sheet, shape, dtype):
    if dtype in NOT_IN_NUMPY:
        return raw_file(sheet, shape, dtype)
    dice, path = sheet.dice, sheet.new_file(".npy")
    array = np.array(draw_array(dice, shape, dtype), order="F" if dice.chance(0.2) else "C")
    np.save(path, array.astype(dtype.newbyteorder(">")) if dice.chance(0.12) else array)
    return Expression(f'load("{path.name}")', array)


SOURCES = {arange: 10, constant: 8, raw_file: 17, npy_file: 65}


def draw_source(sheet, shape, dtype):
    return sheet.dice.call_one(SOURCES, sheet, shape, dtype)
