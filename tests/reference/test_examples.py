"""The example of every function gives what its exported code gives in NumPy and in PyTorch."""

import numpy as np
import pytest

from comparison import assert_close
from exported import LIBRARIES, as_array, assert_same_plain, execute


@pytest.fixture(autouse=True)
def example_files(program):
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    np.save(program.folder / "a.npy", array)
    np.savez(program.folder / "a.npz", w=array)
    array.tofile(program.folder / "a.bin")


def assert_same_result(program, lines, expression, theirs, library):
    """Compares an expression after the lines with a tensor, tuple, dtype or number of a library."""
    bound = [*lines, f"ours = {expression}"]
    entry = program.describe(bound)["ours"]
    if "shape" in entry and "dtype" in entry:
        assert_close(program.evaluate(bound, ["ours"])[1]["ours"], as_array(theirs, library))
    elif isinstance(theirs, tuple | list):
        assert_same_result(program, lines, f"len({expression})", len(theirs), library)
        for k, item in enumerate(theirs):
            assert_same_result(program, lines, f"{expression}[{k}]", item, library)
    else:
        assert_same_plain(entry["value"], theirs)


@pytest.mark.parametrize("library", LIBRARIES)
def test_example(program, function, library):
    lines = function["example"]
    assert lines, "The function has no example."
    theirs = execute(program.export(lines, library))["r"]
    assert_same_result(program, lines, "r", theirs, library)
