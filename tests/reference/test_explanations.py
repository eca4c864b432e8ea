"""Mistakes that NumPy makes on purpose, which `diff` must explain, and unrelated data, which it must not."""

import json

import gguf
import ml_dtypes
import numpy as np
import pytest

from program import Program

MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def bfloat16(a):
    return a.astype(ml_dtypes.bfloat16).astype("f4")


def int8(a):
    return np.round(a / np.abs(a).max() * 120 + 5).astype("i1")


def four_bit(a):
    kind = gguf.GGMLQuantizationType.Q4_0
    blocks = np.pad(a.ravel(), (0, -a.size % 32))
    return gguf.dequantize(gguf.quants.quantize(blocks, kind), kind)[: a.size].reshape(a.shape)


def packed(a, group):
    """NCHW as NC/gHWg."""
    n, _, h, w = a.shape
    return (
        np.pad(a, ((0, 0), (0, -a.shape[1] % group), (0, 0), (0, 0)))
        .reshape(n, -1, group, h, w)
        .transpose(0, 1, 3, 4, 2)
    )


def pitched(a, pitch):
    return np.pad(a.reshape(len(a), -1), ((0, 0), (0, pitch - a[0].size)))


def in_groups(a, order):
    """Reorders each group of rows."""
    return a.reshape(-1, len(order), *a.shape[1:])[:, order].reshape(a.shape)


def in_blocks(a, order, axis=0):
    blocks = np.split(a, len(order), axis)
    return np.concatenate([blocks[k] for k in order], axis)


def partly_rotary(size, rotated):
    return np.r_[np.arange(rotated).reshape(2, -1).T.ravel(), rotated:size]


def spoiled(b, where, value=0):
    b = b.copy()
    b[where] = value
    return b


def behind_header(a, size):
    return np.frombuffer((b"\x93NUMPY" * 40)[:size] + a.tobytes(), a.dtype, a.size).reshape(a.shape)


def shuffled(count):
    return np.random.default_rng(count).permutation(count)


# The reference's shape, what was done to it, and the share of its cells that can be restored.
MOVES = {
    "vocabulary padding": ((250, 24), lambda a: np.pad(a, ((0, 6), (0, 0))), 1),
    "padding, transposed": ((50, 30), lambda a: np.pad(a, ((0, 14), (0, 2))).T, 1),
    "border of garbage": ((1, 3, 20, 24), lambda a: np.pad(a, ((0, 0), (0, 0), (2, 1), (1, 3)), constant_values=9), 1),
    "padded reference": ((64, 40), lambda a: a[:60, 2:], 0.89),
    "padded heads": ((30, 80), lambda a: np.pad(a.reshape(30, 4, 20), ((0, 0), (0, 0), (0, 12))).reshape(30, -1), 1),
    "flat with a pitch": ((21, 30, 3), lambda a: pitched(a, 97).ravel(), 1),
    "pitch ignored": ((40, 70), lambda a: pitched(a, 73).ravel()[: a.size].reshape(a.shape), 0.95),
    "channel pitch": ((5, 9, 11), lambda a: pitched(a, 112).ravel(), 1),
    "NC4HW4": ((1, 10, 12, 14), lambda a: packed(a, 4), 1),
    "NC4HW4 of three channels, flat": ((1, 3, 12, 14), lambda a: packed(a, 4).ravel(), 1),
    "NCHW16c": ((2, 40, 7, 7), lambda a: packed(a, 16), 1),
    "packed reference": ((1, 3, 12, 14, 4), lambda a: a.transpose(0, 1, 4, 2, 3).reshape(1, 12, 12, 14)[:, :10], 0.83),
    "token shift": ((2, 24, 32), lambda a: np.pad(a, ((0, 0), (0, 1), (0, 0)))[:, 1:], 0.95),
    "roll, transposed": ((31, 45), lambda a: np.roll(a, 7, 1).T, 1),
    "roll, flipped": ((31, 45), lambda a: np.roll(a, 7, 0)[::-1], 1),
    "fftshift": ((33, 47), np.fft.fftshift, 1),
    "flat roll": ((6, 10, 25), lambda a: np.roll(a, 37), 1),
    "flat roll, transposed": ((6, 10, 25), lambda a: np.roll(a, 37).transpose(2, 0, 1), 1),
    "pitch ignored, flipped": ((40, 70), lambda a: pitched(a, 73).ravel()[: a.size].reshape(a.shape)[::-1], 0.95),
    "flat shift": ((40, 50), lambda a: np.r_[a.ravel()[3:], 0, 0, 0].astype("f4").reshape(a.shape), 0.998),
    "roll of a vector": ((500,), lambda a: np.roll(a, -13), 1),
    "LSTM gates, transposed": ((128, 20), lambda a: in_blocks(a, [0, 3, 1, 2]).T, 1),
    "GRU bias": ((192,), lambda a: in_blocks(a, [1, 0, 2]), 1),
    "experts": ((12, 16, 20), lambda a: a[shuffled(12)], 1),
    "heads": ((10, 7 * 24), lambda a: in_blocks(a, shuffled(7), 1), 1),
    "shuffled rows": ((70, 32), lambda a: a[shuffled(70)], 1),
    "two rows swapped": ((900, 24), lambda a: spoiled(a, [5, 700], a[[700, 5]]), 1),
    "unequal blocks": ((101, 24), lambda a: a[np.r_[0:37, 70:101, 37:70]], 1),
    "partly rotary": ((4 * 80, 24), lambda a: in_groups(a, partly_rotary(80, 32)), 1),
    "partly rotary, wide heads": ((2 * 256, 24), lambda a: in_groups(a, partly_rotary(256, 64)), 1),
    "every other cell": ((20, 30), lambda a: np.stack([a * 0, a], -1), 1),
    "missing tile, transposed": ((64, 96), lambda a: spoiled(a.T, np.s_[32:64, 16:48]), 0.83),
    "rotary with a NaN": ((128, 32), lambda a: spoiled(in_groups(a, partly_rotary(32, 32)), (3, 4), -7), 0.999),
    "reshape for permute, one wrong row": (
        (4, 6, 50),
        lambda a: spoiled(a.transpose(2, 0, 1).reshape(a.shape), (1, 2)),
        0.95,
    ),
    "small kernel, one wrong cell": (
        (8, 4, 3, 3),
        lambda a: spoiled(a[..., ::-1].transpose(2, 3, 1, 0), (0, 1, 2, 3)),
        0.99,
    ),
    "pixel shuffle, one wrong cell": (
        (3, 16, 24),
        lambda a: spoiled(a.reshape(3, 8, 2, 12, 2).transpose(0, 2, 4, 1, 3).reshape(12, 8, 12), (1, 2, 3)),
        0.999,
    ),
}
VALUES = {
    "weight + 1": ((96,), lambda a: a + 1, 1),
    "from -1 to 1": ((12, 10, 3), lambda a: a.transpose(2, 0, 1) / 127.5 - 1, 1),
    "normalised, BGR, CHW": ((20, 24, 3), lambda a: ((a - MEAN) / STD)[..., ::-1].transpose(2, 0, 1), 1),
    "scale for each row, padded": ((12, 60), lambda a: np.pad(a * np.linspace(1, 9, 12, dtype="f4")[:, None], 2), 1),
    "bias for each column, rolled": ((50, 16), lambda a: np.roll(a + np.arange(16, dtype="f4") / 8, 5, 0), 1),
    "bfloat16 bits as float16": ((24, 30), lambda a: a.astype(ml_dtypes.bfloat16).view("f2"), 1),
    "bfloat16 bits as numbers, transposed": (
        (24, 30),
        lambda a: a.astype(ml_dtypes.bfloat16).view("u2").T.astype("f4"),
        1,
    ),
    "float16 read as float32": ((24, 30), lambda a: a.astype("f2").view("f4"), 1),
    "swapped bytes": ((24, 30), lambda a: a.byteswap(), 1),
    "swapped bytes, padded": ((24, 30), lambda a: np.pad(a.T, (0, 2)).byteswap(), 1),
    "unsigned levels read as signed": ((24, 30), lambda a: np.round(a * 30 + 128).astype("u1").view("i1"), 1),
    "bytes": ((24, 30), lambda a: a.view("u1"), 1),
    "header of 128 bytes": ((24, 30), lambda a: behind_header(a, 128), 0.95),
    "header of 10 bytes": ((24, 30), lambda a: behind_header(a, 10), 0.99),
}
# How a port may round, and the error that this leaves in standard normal values.
ROUNDINGS = {"exact": (np.asarray, 1e-4), "bfloat16": (bfloat16, 0.03), "int8": (int8, 0.05), "Q4_0": (four_bit, 0.7)}


def smooth(rng, shape):
    values = rng.standard_normal(shape)
    for axis in range(len(shape)):
        values = values.cumsum(axis)
    return values / values.std()


# Two draws of any of these have nothing to do with each other.
UNRELATED = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "heavy tails": lambda rng, shape: np.exp(4 * rng.standard_normal(shape)),
    "sparse": lambda rng, shape: rng.standard_normal(shape) * (rng.random(shape) < 0.05),
    "three levels": lambda rng, shape: rng.integers(0, 3, shape),
    "mask": lambda rng, shape: rng.random(shape) < 0.2,
    "one-hot": lambda rng, shape: np.eye(shape[-1])[rng.integers(0, shape[-1], shape[:-1])],
    "lengths": lambda rng, shape: np.arange(shape[-1]) < rng.integers(0, shape[-1], (*shape[:-1], 1)),
    "smooth": smooth,
    "sorted": lambda rng, shape: np.sort(rng.standard_normal(shape)),
    "row means": lambda rng, shape: 5 * rng.standard_normal((*shape[:-1], 1)) + rng.standard_normal(shape),
    "equal rows": lambda rng, shape: np.broadcast_to(rng.integers(0, 4, shape[-1]), shape),
    "causal": lambda rng, shape: np.tril(rng.random(shape)).reshape(-1)[: np.prod(shape)].reshape(shape),
    "one set of values": lambda rng, shape: rng.permutation(np.prod(shape)).reshape(shape) / 7,
}
# These follow the reference closely, but by no scale, offset or move.
LOOKALIKES = {
    "tanh": lambda rng, a: np.tanh(a / a.std()),
    "square root": lambda rng, a: np.sign(a) * np.sqrt(np.abs(a)),
    "gamma": lambda rng, a: ((a - a.min()) / np.ptp(a)) ** 2.2,
    "softplus": lambda rng, a: np.logaddexp(0, a / a.std()),
    "exponential": lambda rng, a: np.exp(0.3 * a / a.std()),
    "leaky": lambda rng, a: np.where(a > np.median(a), a, (a + np.median(a)) / 2),
    "ranks": lambda rng, a: a.ravel().argsort().argsort().reshape(a.shape),
    "blurred": lambda rng, a: (np.roll(a, 1, -1) + 2 * a + np.roll(a, -1, -1)) / 4,
    "mixed with another": lambda rng, a: 0.7 * a + 0.3 * rng.permutation(a.ravel()).reshape(a.shape),
    "times another": lambda rng, a: a * rng.uniform(0.3, 1, a.shape),
    "a scale below its noise": lambda rng, a: (
        1.01 * (a - a.mean()) + a.mean() + 0.05 * a.std() * rng.laplace(size=a.shape)
    ),
    "fine-tuned": lambda rng, a: a + 0.2 * a.std() * rng.standard_normal(a.shape),
}


def compared(program, a, b):
    np.save(program.folder / "a.npy", a)
    np.save(program.folder / "b.npy", np.ascontiguousarray(b))
    return json.loads(program.run("diff", "a.npy", "b.npy", "--json"))["pairs"][0]


def assert_explained(program, a, b, share, within):
    pair = compared(program, a, b)
    assert pair["fixes"] or pair["explanations"], "nothing is offered"
    best = (pair["fixes"] + pair["explanations"])[0]
    assert len(best["expression"]) < 400
    _, values = program.evaluate(['b = load("b.npy")', f"r = ({best['expression']}).astype(float64)"], ["r"])
    assert values["r"].shape == a.shape
    errors = np.abs(values["r"] - a)
    assert np.mean(errors <= within) >= share, best
    if not pair["fixes"]:
        assert np.mean(errors <= best["atol"] + best["rtol"] * np.abs(a.astype("f8"))) == pytest.approx(
            best["agreeing"]
        )
        assert best["agreeing"] >= share - 0.002, best
    return best


@pytest.fixture
def program(pytestconfig, tmp_path):
    return Program(pytestconfig.option.cli, tmp_path, lines_may_fail=True)


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("name", MOVES)
def test_moved_cells(program, name, rounding):
    shape, mistake, share = MOVES[name]
    rounded, within = ROUNDINGS[rounding]
    a = np.random.default_rng(1).standard_normal(shape, dtype="f4")
    assert_explained(program, a, mistake(rounded(a)), share, within)


@pytest.mark.parametrize("name", VALUES)
def test_changed_values(program, name):
    shape, mistake, share = VALUES[name]
    a = np.random.default_rng(2).standard_normal(shape, dtype="f4")
    assert_explained(program, a, mistake(a), share, 0.02)


@pytest.mark.parametrize("shape", [(7,), (3, 4), (40, 12), (2, 5, 16)], ids=str)
@pytest.mark.parametrize("name", UNRELATED)
def test_unrelated_data(program, name, shape):
    rng = np.random.default_rng(3)
    a, b = (UNRELATED[name](rng, shape).astype("f4") for _ in range(2))
    assert compared(program, a, b)["explanations"] == []


@pytest.mark.parametrize("name", LOOKALIKES)
def test_lookalikes(program, name):
    rng = np.random.default_rng(4)
    a = rng.standard_normal((40, 12), dtype="f4")
    assert compared(program, a, LOOKALIKES[name](rng, a).astype("f4"))["explanations"] == []


@pytest.mark.parametrize("name", MOVES | VALUES)
def test_dialects(program, name):
    """The window adds an expression to a worksheet of any dialect."""
    shape, mistake, _ = (MOVES | VALUES)[name]
    a = np.random.default_rng(5).standard_normal(shape, dtype="f4")
    pair = compared(program, a, mistake(a))
    lines = ['b = load("b.npy")', f"r = ({(pair['fixes'] + pair['explanations'])[0]['expression']}).astype(float64)"]
    expected = program.evaluate(lines, ["r"])[1]["r"]
    for dialect in ("numpy", "torch"):
        _, values = Program(program.path, program.folder, dialect).evaluate(lines, ["r"])
        np.testing.assert_allclose(values["r"], expected, rtol=1e-6, atol=1e-5, strict=True)
