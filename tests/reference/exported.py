"""Executes exported code."""

import contextlib
import runpy

import numpy as np
import torch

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


def as_array(tensor, library):
    """Checks that a result is a tensor of this library, and converts it to a NumPy array of the same dtype."""
    assert isinstance(tensor, torch.Tensor if library == "torch" else np.ndarray | np.generic)
    if library == "numpy":
        return np.asarray(tensor)
    dtype = np.dtype(name_of(tensor.dtype))
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy().astype(dtype)


def name_of(dtype):
    """Returns the worksheet's name for a dtype of either library."""
    return str(dtype).removeprefix("torch.") if isinstance(dtype, torch.dtype) else np.dtype(dtype).name
