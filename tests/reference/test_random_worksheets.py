"""Seeded random worksheets: their results, their traces and their exported code, against NumPy."""

import random
import re
import shutil

import numpy as np
import pytest

from comparison import assert_same
from dtypes import COMPLEX, FLOAT8, FLOATS
from exported import LIBRARIES, as_array, declined_lines, execute
from generator.worksheet import RandomWorksheet
from memory import address_of, offset_of, storage_of, strides_of
from program import Program

TRACED_STEPS = 100


@pytest.fixture(scope="module")
def sheet(seed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("worksheet")
    yield RandomWorksheet(seed, folder)
    shutil.rmtree(folder)


@pytest.fixture
def program(pytestconfig, sheet):
    print(*sheet.lines, sep="\n")  # pytest shows them if the test fails.
    return Program(pytestconfig.option.cli, sheet.folder)


def assert_same_layout(entry, array):
    moving = [axis for axis, extent in enumerate(array.shape) if extent > 1]
    assert [entry["strides"][axis] for axis in moving] == [strides_of(array)[axis] for axis in moving], entry
    assert entry["offset"] == offset_of(array), entry


@pytest.mark.parametrize("workers", [1, 2, 7])
def test_results(program, sheet, workers):
    entries, values = program.evaluate(sheet.lines, sheet.tensors, workers)
    our_storages, their_storages = [], []
    for name, tensor in sheet.tensors.items():
        assert_same(values[name], tensor.value, tensor.tolerance, name)
        assert (entries[name]["bands"] is not None) == tensor.banded, name
        if tensor.value.size and not tensor.banded:
            assert_same_layout(entries[name], tensor.value)
            our_storages.append(entries[name]["storage"])
            their_storages.append(id(storage_of(tensor.value)))

    # Two names share memory here exactly if they do in NumPy.
    assert list(map(our_storages.index, our_storages)) == list(map(their_storages.index, their_storages))


def assert_access(access, array, coordinate):
    assert access["address"] == address_of(array, coordinate)
    value = access["value"]
    if array.dtype in COMPLEX:
        value = complex(*map(float, value))
    elif array.dtype in FLOATS + FLOAT8:
        value = float(value)
    assert_same(np.array(value).astype(array.dtype), np.array(array[coordinate]), label=f"the cell at {coordinate}")


def test_trace(program, sheet, seed):
    """Steps through a copy of the least regular dense tensor, from a random step on."""
    dense = [tensor for tensor in sheet.exact_tensors() if not tensor.banded]
    source = max(dense, key=lambda tensor: (tensor.value.size > 0, not tensor.value.flags.forc, tensor.value.ndim))
    array, copy = source.value, source.value.copy(order="C")
    first = random.Random(seed).randrange(max(array.size, 1))

    trace = program.trace([*sheet.lines, f"copied = {source}.clone()"], "copied", first, TRACED_STEPS)

    assert trace["total"] == array.size
    assert [step["step"] for step in trace["steps"]] == list(range(first, array.size)[:TRACED_STEPS])
    for step in trace["steps"]:
        coordinate = tuple(map(int, np.unravel_index(step["step"], array.shape)))
        assert tuple(step["coordinate"]) == coordinate
        assert_access(step["reads"][0], array, coordinate)
        assert_access(step["write"], copy, coordinate)


@pytest.mark.parametrize("library", LIBRARIES)
def test_random_export(program, sheet, library):
    script = program.export(sheet.lines, library)
    names, declined = execute(script), declined_lines(script)
    assert library == "torch" or not declined
    assert all(re.search("flip|negative strides|uint(16|32|64)|float8|It needs", why) for why in declined.values())

    # A line that is left out leaves its name unbound, or its target's storage unwritten.
    unbound = {line.split()[0] for line in declined if re.match(r"\w+ = ", line)}
    targets = {re.match(r"\w+", line)[0] for line in declined if not re.match(r"\w+ = ", line)}
    unwritten = {id(storage_of(sheet.tensors[name].value)) for name in targets}
    for name, tensor in sheet.tensors.items():
        if name not in unbound and id(storage_of(tensor.value)) not in unwritten:
            assert_same(as_array(names[name], library), tensor.value, tensor.tolerance, name)


def test_generator_draws_every_kind_of_line(tmp_path):
    """A mistake in the generator could pass for NumPy rejecting the line, and silently remove a whole kind."""
    dice = [RandomWorksheet(str(seed), tmp_path).dice for seed in range(150)]
    assert set().union(*(each.tried for each in dice)) == set().union(*(each.succeeded for each in dice))
