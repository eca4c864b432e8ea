"""Executes exported code."""

import contextlib
import re
import runpy

import numpy as np
import torch

from comparison import assert_close

LIBRARIES = ["numpy", "torch"]

# The suites run side by side, on small tensors.
torch.set_num_threads(1)
# What oneDNN gives for infinities and half floats depends on the CPU.
torch.backends.mkldnn.enabled = False


def execute(script):
    """Runs a script in its own folder, and returns the names that it binds."""
    print(script.read_text()[:10_000])  # pytest shows it if the test fails.
    with contextlib.chdir(script.parent):
        return runpy.run_path(script.name)


def declined_lines(script):
    """Returns the reason for each line that a script leaves out."""
    return dict(re.findall(r"^# (.*)\n#   Left out\. (.*)", script.read_text(), re.MULTILINE))


def as_array(tensor, library):
    """Checks that a result is a tensor of this library, and converts it to a NumPy array of the same dtype."""
    assert isinstance(tensor, torch.Tensor if library == "torch" else np.ndarray | np.generic)
    if library == "numpy":
        return np.asarray(tensor)
    dtype = np.dtype(str(tensor.dtype).removeprefix("torch."))
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy(force=True).astype(dtype)


def assert_same_plain(ours, theirs, label="the result"):
    """Compares a value of the program's JSON with a number, a dtype or None."""
    if isinstance(theirs, float) and type(ours) in (float, str):
        assert_close(np.array(float(ours)), np.array(theirs), label)
    else:
        text = theirs if isinstance(theirs, int | np.ndarray | torch.Tensor) else str(theirs).removeprefix("torch.")
        assert type(ours) is type(text), f"{label} is {ours!r}, expected {theirs!r}"
        assert ours == text, f"{label} is {ours!r}, expected {theirs!r}"
