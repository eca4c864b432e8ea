"""Runs many cases as one worksheet, and compares what each of them gives."""

import ast
import warnings

import numpy as np
import torch

from calls.cases import owner_of
from comparison import assert_close
from exported import as_array, assert_same_plain
from memory import storage_of, strides_of


def is_tensor(value):
    return isinstance(value, np.ndarray | np.generic | torch.Tensor)


class Outcome:
    """What the program makes of the cases."""

    def __init__(self, program, cases):
        self.cases = cases
        self.lines = [line for case in cases.values() for line in case.lines]
        self.entries, self.arrays = program.evaluate(
            self.lines, [name for case in cases.values() for name in case.values]
        )
        self.refusals = {owner_of(line): error["message"] for line, error in reversed(program.failures.items())}
        self.noted = set(program.noted)

    def is_noted(self, case):
        return not self.noted.isdisjoint(case.lines)

    def differences(self, check, skipped=()):
        """Calls `check` on each case that was not refused, and describes those for which it fails."""
        found = []
        for prefix in (each for each in self.cases if each not in self.refusals and each not in skipped):
            try:
                check(self.cases[prefix])
            except AssertionError as error:
                found.append(f"{error}\n    {self.cases[prefix]}")
        return found

    def assert_value(self, name, theirs):
        if "shape" in self.entries[name]:
            assert is_tensor(theirs), f"{name} is a tensor, expected {theirs!r}"
            library = "torch" if isinstance(theirs, torch.Tensor) else "numpy"
            assert_close(self.arrays[name], as_array(theirs, library), name)
        else:
            assert_same_plain(self.entries[name]["value"], theirs, name)

    def assert_memory(self, case):
        """Compares the strides that matter, and which names share a storage."""
        storages = {}
        for name, theirs in case.values.items():
            # NumPy has one object for each of its two bools.
            if not is_tensor(theirs) or 0 in theirs.shape or isinstance(theirs, np.bool):
                continue
            if isinstance(theirs, torch.Tensor):
                strides, storage = theirs.stride(), theirs.untyped_storage().data_ptr()
            else:
                strides, storage = strides_of(theirs), storage_of(theirs)
                is_shared = isinstance(storage, torch.Tensor)
                storage = storage.untyped_storage().data_ptr() if is_shared else id(storage)
            entry = self.entries[name]
            moving = [axis for axis, extent in enumerate(theirs.shape) if extent > 1]
            assert case.has_free_strides or all(entry["strides"][axis] == strides[axis] for axis in moving), (
                f"{name} of {entry['shape']} has the strides {entry['strides']}, expected {list(strides)}"
            )
            ours, expected = storages.setdefault(("ours", entry["storage"]), name), storages.setdefault(storage, name)
            assert ours == expected, f"{name} has the storage of {ours}, expected that of {expected}"


def execute_cases(script):
    """Runs a script of many cases. Returns its names, and the first error of each case by its prefix."""
    names, errors, source = {"__file__": script}, {}, script.read_text()
    rows = source.splitlines()
    with warnings.catch_warnings(action="ignore"):
        for statement in ast.parse(source).body:
            try:
                exec(compile(ast.Module([statement], []), script.name, "exec"), names)
            except Exception as error:
                text = "\n".join(rows[statement.lineno - 1 : statement.lineno + 50])
                errors.setdefault(owner_of(text), f"{rows[statement.lineno - 1]} raises {error!r}")
    return names, errors
