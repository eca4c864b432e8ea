"""Random `for` blocks against Python, to the bit: their results, their steps, their threads and their exports."""

import ctypes
import json
import re
import subprocess
import zlib

import numpy as np
import pytest
import torch

from exported import LIBRARIES, as_array, declined_lines, execute
from generator.loops import BlockGenerator, has_race, shared_lines

WORKERS = 3


def assert_same_bits(ours, theirs):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    assert np.array_equal(ours, theirs, equal_nan=True), f"{ours} != {theirs}"
    assert np.array_equal(np.signbit(ours) & (ours == 0), np.signbit(theirs) & (theirs == 0))


class Case:
    """A block, its worksheet, and what Python makes of it."""

    def __init__(self, seed, program):
        self.library = program.dialect = "torch" if zlib.crc32(seed.encode()) % 3 == 0 else "numpy"
        self.block = block = BlockGenerator(seed, self.library).draw()
        wrap = "torch.from_numpy({})" if self.library == "torch" else "{}"
        for name, cells in block.arrays.items():
            np.save(program.folder / f"{name}.npy", cells)
        loads = [f"{name} = " + wrap.format(f'np.load("{program.folder / name}.npy")') for name in block.arrays]
        self.lines = [*loads, *block.views, block.text()]
        print("\n".join(self.lines))  # pytest shows it if the test fails.

        # The same cell of a tensor of addresses says where each step writes.
        self.scope = scope = {"np": np, "torch": torch, "prange": range, "written": [], "addresses": []}
        exec("\n".join(self.lines[:-1]), scope)
        places = np.arange(block.arrays["t"].size).reshape(block.arrays["t"].shape)
        scope["places"] = places.T if "t = t.T" in block.views else places
        recording = f"written.append({block.target}.item()); addresses.append(int(places{block.target[1:]}))"
        with np.errstate(all="ignore"):
            exec(block.text(f"{block.statement}; {recording}"), scope)
        self.result = as_array(scope["t"], self.library)
        self.written, self.addresses, self.steps = scope["written"], scope["addresses"], block.steps()
        self.races = block.parallel is not None and has_race(block, self.steps, self.addresses)


@pytest.fixture
def case(seed, program):
    program.lines_may_fail = True
    try:
        return Case(seed, program)
    except OverflowError:
        pytest.skip("Python stores no integer that is too large for its cell.")


def assert_steps_agree(case, program):
    first = len(case.steps) // 3
    flags = [f"--line={len(case.lines)}", f"--from={first}", "--count=1000", "--json"]
    trace = json.loads(program.run_on(case.lines, "trace", *flags))
    assert trace["total"] == len(case.steps)
    assert [tuple(step["counters"].values()) for step in trace["steps"]] == case.steps[first:]
    assert [step["write"]["address"] for step in trace["steps"]] == case.addresses[first:]
    values = np.array([step["write"]["value"] for step in trace["steps"]], object).astype(float)
    assert_same_bits(values.astype(case.result.dtype), np.array(case.written[first:], case.result.dtype))


def assert_c_agrees(case, program):
    code = program.run_on(case.lines, "code", "--for=c", f"--line={len(case.lines)}")
    print(code)
    library = program.folder / "loops.so"
    flags = ["-Wall", "-Werror", "-ffp-contract=off", "-fwrapv", "-fopenmp", "-shared", "-fPIC"]
    subprocess.run(["gcc", *flags, "-xc", "-", "-o", library], input=code, text=True, check=True)
    # A part of the statement that no step changes is passed as a cell of its own.
    arrays = {
        name: case.block.arrays[name].copy()
        if name in case.block.arrays
        else np.array(
            eval(text, case.scope).item(), re.search(rf"(\w+?)(_t)? \*{name}[,)]", code)[1].replace("float", "f")
        )
        for name, text in re.findall(r"^// (\w+) points to .* In them, (.*) has shape", code, re.MULTILINE)
    }
    ctypes.CDLL(library).loops(*(ctypes.c_void_p(array.ctypes.data) for array in arrays.values()))
    assert_same_bits(arrays["t"].T if "t = t.T" in case.block.views else arrays["t"], case.result)


def test_a_random_block(case, program):
    assert_steps_agree(case, program)
    if case.races:
        program.describe(case.lines)
        (failure,) = program.failures.values()
        first, second = failure["steps"]
        parallel = case.block.parallel
        assert failure["kind"] == "DataRace"
        assert case.addresses[first] == case.addresses[second]
        assert case.steps[first][:parallel] == case.steps[second][:parallel]
        assert case.steps[first][parallel] != case.steps[second][parallel]
        return

    program.lines_may_fail = False
    assert_same_bits(program.evaluate(case.lines, ["t"], WORKERS)[1]["t"], case.result)
    if case.block.parallel is not None:
        flags = [f"--line={len(case.lines)}", f"--workers={WORKERS}", "--json"]
        expected = shared_lines(case.block, case.steps, case.addresses, WORKERS, 64 // case.result.itemsize)
        assert json.loads(program.run_on(case.lines, "explain", *flags))["shared_cache_lines"] == expected
    for library in LIBRARIES:
        script = program.export(case.lines, library)
        assert not declined_lines(script)
        with np.errstate(all="ignore"):
            assert_same_bits(as_array(execute(script)["t"], library), case.result)
    if all(cells.dtype != np.float16 for cells in case.block.arrays.values()):
        assert_c_agrees(case, program)
