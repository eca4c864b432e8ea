"""The example of every function gives what its exported code gives in NumPy and in PyTorch."""

import numpy as np
import pytest

from comparison import Tolerance, assert_same
from dtypes import FLOATS
from exported import LIBRARIES, as_array, execute, name_of

# The functions whose last bits may differ between libraries, by docs/export.md, and their absolute slack.
INEXACT = dict.fromkeys(["exp", "log", "sin", "cos", "tanh", "power", "sqrt"], 0.0)
INEXACT |= dict.fromkeys(["sigmoid", "silu", "gelu"], 1e-6)


@pytest.fixture(autouse=True)
def example_files(program):
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    np.save(program.folder / "a.npy", array)
    np.savez(program.folder / "a.npz", w=array)
    array.tofile(program.folder / "a.bin")


def assert_same_result(program, lines, expression, theirs, library, slack):
    """Compares an expression after the lines with a tensor, tuple, dtype or number of a library."""
    bound = [*lines, f"ours = {expression}"]
    entry = program.describe(bound)["ours"]
    if "shape" in entry and "dtype" in entry:
        expected = as_array(theirs, library)
        inexact = slack is not None and expected.dtype in FLOATS
        tolerance = Tolerance(expected.astype(np.float64), slack) if inexact else None
        assert_same(program.evaluate(bound, ["ours"])[1]["ours"], expected, tolerance)
    elif isinstance(theirs, tuple | list):
        assert_same_result(program, lines, f"len({expression})", len(theirs), library, slack)
        for k, item in enumerate(theirs):
            assert_same_result(program, lines, f"{expression}[{k}]", item, library, slack)
    elif isinstance(theirs, bool | int | float):
        assert entry["value"] == theirs
    else:
        assert entry["value"] == name_of(theirs)


@pytest.mark.parametrize("library", LIBRARIES)
def test_example(program, function, library):
    lines = function["example"]
    assert lines, "The function has no example."
    theirs = execute(program.export(lines, library))["r"]
    assert_same_result(program, lines, "r", theirs, library, INEXACT.get(function["name"]))
