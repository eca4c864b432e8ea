"""Worksheets whose meaning is hard to keep in exported code."""

import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
import safetensors.torch
import torch
from numpy.lib.stride_tricks import sliding_window_view

from comparison import assert_same
from exported import LIBRARIES, as_array, declined_lines, execute

# Each case is its lines, which bind `r`, and a function that computes `r` with NumPy.
CASES = {}


def case(*lines):
    def register(function):
        CASES[function.__name__] = (lines, function)

    return register


# A result is row-major here, while both libraries keep the memory order of the operand.
WRITTEN_PRODUCT = ["x = arange(6).reshape(2, 3)", "a = x.T * 1", "a[0, 0] = 9"]


def written_product():
    a = np.arange(6).reshape(2, 3).T * 1
    a[0, 0] = 9
    return a


@case(*WRITTEN_PRODUCT, "r = a.diagonal()")
def diagonal_of_transposed_result():
    return written_product().diagonal()


@case(*WRITTEN_PRODUCT, "r = a.unfold(0, 2, 1)")
def unfold_of_transposed_result():
    return sliding_window_view(written_product(), 2, 0)


@case(*WRITTEN_PRODUCT, "r = a.expand(2, 3, 2)")
def expand_of_transposed_result():
    return np.broadcast_to(written_product(), (2, 3, 2))


@case(*WRITTEN_PRODUCT, "r = a.flip(0)")
def flip_of_transposed_result():
    return np.flip(written_product(), 0)


@case("a = b = tril(ones(2, 2))", "a[0, 1] = 5", "r = b")
def two_names_for_the_result_of_a_formula():
    return np.float32([[1, 5], [1, 1]])


@case("r = arange(3).astype(float8_e5m2).unfold(0, 2, 1).float()")
def unfold_of_float8():
    return np.float32([[0, 1], [1, 2]])


@case("x = zeros(3)", "r = x.expand(2, 3).flip(0)", "x[0] = 5")
def write_behind_a_flipped_broadcast():
    return np.float32([[5, 0, 0], [5, 0, 0]])


@case("r = zeros(3)", "r[::-5] = 5")
def write_to_one_cell_by_negative_step():
    r = np.zeros(3, np.float32)
    r[::-5] = 5
    return r


@case("r = arange(6)", "windows = r.unfold(0, 3, 1)", "windows += 1")
def update_of_overlapping_windows():
    r = np.arange(6)
    windows = sliding_window_view(r, 3, writeable=True)
    windows[...] = windows + 1
    return r


@case("r = arange(6).astype(uint16)", "r[r > 2] = 0")
def masked_write_to_uint16():
    r = np.arange(6, dtype=np.uint16)
    r[r > 2] = 0
    return r


@case("r = tensor([4.0, -4.0]) % tensor([-2.0, 2.0])")
def sign_of_zero_remainder():
    return np.float32([4, -4]) % np.float32([-2, 2])


@case("r = abs(arange(-2, 0).astype(uint64))")
def magnitude_of_large_uint64():
    return np.abs(np.arange(-2, 0).astype(np.uint64))


@case("r = tensor([1000.0]).astype(float8_e4m3fn).float()")
def overflow_of_float8():
    return np.float32([1000]).astype(ml_dtypes.float8_e4m3fn).astype(np.float32)


@case("r = arange(3) // arange(3).all()")
def division_by_computed_zero():
    return np.arange(3) // np.False_


@case("r = zeros(3)", "r[::-1] = arange(3)")
def write_through_a_flip():
    return np.float32([2, 1, 0])


@case("x = zeros(3)", "r = x[::-1]", "x[0] = 5")
def write_behind_a_flip():
    return np.float32([0, 0, 5])


# The line that the code for PyTorch leaves out.
DECLINED = {
    "masked_write_to_uint16": 1,
    "magnitude_of_large_uint64": 0,
    "write_through_a_flip": 1,
    "write_behind_a_flip": 1,
}


@pytest.mark.parametrize("name", CASES)
def test_result(program, name):
    lines, expected = CASES[name]
    _, values = program.evaluate(lines, ["r"])
    assert_same(values["r"], expected())


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("name", CASES)
def test_export(program, name, library):
    lines, expected = CASES[name]
    script = program.export(lines, library)
    names = execute(script)
    if library == "torch" and name in DECLINED:
        assert list(declined_lines(script)) == [lines[DECLINED[name]]]
    else:
        assert_same(as_array(names["r"], library), expected())


@pytest.mark.parametrize("library", LIBRARIES)
def test_code_grows_linearly(program, library):
    def code_size(writes):
        lines = [line for k in range(writes) for line in (f"v{k} = x[::-1]", f"v{k}[0] = 1")]
        return program.export(["x = arange(6)", *lines], library).stat().st_size

    assert code_size(200) < 2.5 * code_size(100)


@pytest.mark.parametrize("library", LIBRARIES)
def test_float32_member_beside_bfloat16(program, library):
    members = {"single": torch.arange(3.0), "brain": torch.ones(2, dtype=torch.bfloat16)}
    safetensors.torch.save_file(members, program.folder / "mixed.safetensors")
    script = program.export(['r = load("mixed.safetensors", "single")'], library)

    # It needs a process of its own: in this one, importing ml_dtypes has already added bfloat16 to NumPy.
    code = script.read_text() + "\nprint(r.tolist())"
    done = subprocess.run([sys.executable, "-c", code], cwd=program.folder, capture_output=True, text=True)
    assert done.stdout == f"{members['single'].tolist()}\n", done.stderr
