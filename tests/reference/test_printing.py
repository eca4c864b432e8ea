"""`eval --print` writes what NumPy's `print` does."""

import json

import numpy as np
import pytest


def random_array(random, dtype):
    """Of any rank and size of values, with few or many digits, and at times with a special value."""
    shape = random.choice([1, 2, 3, 7, 13, 40], random.integers(0, 4))
    parts = random.normal(size=(2, *shape)) * 10.0 ** random.choice([-6, -3, 0, 0, 0, 2, 5, 9])
    real, imaginary = parts.round(random.integers(0, 3)) if random.random() < 0.4 else parts
    with np.errstate(all="ignore"):
        array = np.array(real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)
    if dtype.kind in "fc" and random.random() < 0.3:
        array.flat[random.integers(array.size)] = random.choice([np.nan, np.inf, -np.inf, 0, -0.0])
    return array


@pytest.mark.parametrize("dtype", ["?", "i1", "i8", "f2", "f4", "f8", "c8", "c16"])
def test_random_tensors(program, dtype):
    random = np.random.default_rng(0)
    arrays = {f"x{k}": random_array(random, np.dtype(dtype)) for k in range(60)}
    np.savez(program.folder / "arrays.npz", **arrays)
    lines = [f'{name} = load("arrays.npz", "{name}")' for name in arrays]
    output = program.run_on(lines, "eval", "--json", *(f"--print={name}" for name in arrays))
    assert json.loads(output)["printed"] == {name: str(array) for name, array in arrays.items()}
