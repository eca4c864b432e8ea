"""Every whole-tensor reduction over permuted, flipped, broadcast and banded operands, against NumPy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from comparison import assert_same
from dtypes import BOOL, FLOATS, REAL
from exported import LIBRARIES, as_array, declined_lines, execute
from generator.expression import Expression
from generator.reductions import REDUCTIONS, reduce

# The large one is cut into chunks for several threads, and no extent is a multiple of a vector's length.
SHAPES = {"small": (3, 5, 7), "large": (13, 131, 257)}

OPERANDS = {
    "x": lambda x: x,
    "x.T": lambda x: x.T,
    "x.permute(1, 2, 0)": lambda x: x.transpose(1, 2, 0),
    "flip(x)": np.flip,
    "x[:, ::-1, ::2].mT": lambda x: x[:, ::-1, ::2].mT,
    "x[1:, 1:-1, :-1]": lambda x: x[1:, 1:-1, :-1],
    "broadcast_to(x[:, :1], x.shape)": lambda x: np.broadcast_to(x[:, :1], x.shape),
    "broadcast_to(x[..., :1], x.shape).T": lambda x: np.broadcast_to(x[..., :1], x.shape).T,
    "x[0].unfold(1, 3, 1)": lambda x: sliding_window_view(x[0], 3, 1),
    "diagonal(x)": np.diagonal,
    "bands(x, depth=2)": lambda x: x,
    "bands(x[:, :5], rows=[3, 1, 1])": lambda x: x[:, :5],
    "bands(x.T, depth=1)": lambda x: x.T,
}


def make_input(shape, dtype, pattern):
    """Returns varied cells, or cells whose reductions all depend on a single one."""
    random = np.random.RandomState(0)
    if pattern == "varied":
        cells = random.random_sample(shape) < 0.5 if dtype == BOOL else random.standard_normal(shape) * 30
        return (cells if dtype in FLOATS else cells.astype(np.int64)).astype(dtype)
    background, outlier = {"one_zero": (1, 0), "one_nonzero": (0, 5), "one_nan": (2, np.nan)}[pattern]
    cells = np.full(shape, background, dtype)
    cells[-1, 2, -3] = outlier
    return cells


def make_worksheet(folder, array):
    """Returns the lines of every reduction of every operand, and the expected results by name."""
    array.tofile(folder / "x.bin")
    operands = [Expression(text, function(array)) for text, function in OPERANDS.items()]
    results = {f"{name}{k}": reduce(name, operand) for name in REDUCTIONS for k, operand in enumerate(operands)}
    lines = [f"{name} = {result}" for name, result in results.items()]
    return [f'x = load_raw("x.bin", {array.dtype}, {array.shape})', *lines], results


INPUTS = [(dtype.name, "varied") for dtype in REAL]
INPUTS += [(dtype, pattern) for dtype in ("bool", "int16", "float32") for pattern in ("one_zero", "one_nonzero")]
INPUTS += [(dtype.name, "one_nan") for dtype in FLOATS]


@pytest.mark.parametrize("size", SHAPES)
@pytest.mark.parametrize(("dtype", "pattern"), INPUTS)
def test_reductions(program, dtype, pattern, size):
    lines, results = make_worksheet(program.folder, make_input(SHAPES[size], np.dtype(dtype), pattern))
    _, serial = program.evaluate(lines, results, workers=1)
    _, parallel = program.evaluate(lines, results, workers=7)
    for name, result in results.items():
        assert_same(serial[name], result.value, result.tolerance, result.text)
        assert_same(parallel[name], serial[name], label=f"{result} on 7 workers")


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(("dtype", "pattern"), INPUTS)
def test_reduction_export(program, dtype, pattern, library):
    lines, results = make_worksheet(program.folder, make_input(SHAPES["small"], np.dtype(dtype), pattern))
    script = program.export(lines, library)
    if (dtype, library) == ("uint64", "torch"):
        assert declined_lines(script) == dict.fromkeys(lines[1:], "PyTorch does not compute in uint64.")
        return
    names = execute(script)
    for name, result in results.items():
        assert_same(as_array(names[name], library), result.value, result.tolerance, result.text)


RUNNING = {
    "sum": np.cumsum,
    "mean": lambda cells: np.cumsum(cells) / np.arange(1, cells.size + 1),
    "min": np.minimum.accumulate,
    "max": np.maximum.accumulate,
    "any": np.logical_or.accumulate,
    "all": np.logical_and.accumulate,
}


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("operand", [text for text in OPERANDS if not text.startswith("bands")])
def test_running_result(program, operand, name):
    """A trace that starts midway shows the reduction of all cells so far, in row-major order."""
    array = make_input(SHAPES["small"], np.dtype("int32"), "varied")
    np.save(program.folder / "x.npy", array)
    cells, first = OPERANDS[operand](array).ravel(), 4

    trace = program.trace(['x = load("x.npy")', f"r = {name}({operand})"], "r", first, cells.size)

    assert [step["reads"][0]["value"] for step in trace["steps"]] == cells[first:].tolist()
    assert [step["running"] for step in trace["steps"]] == RUNNING[name](cells)[first:].tolist()
