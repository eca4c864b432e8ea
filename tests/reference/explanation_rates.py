"""Measures how often `diff` explains a random mistake, and how often it explains unrelated data.

Usage: python explanation_rates.py CLI [--seed N] [--trials N] [--only TEXT]
"""

import argparse
import collections
import itertools
import json
import pathlib
import tempfile

import ml_dtypes
import numpy as np

from program import Program
from test_explanations import LOOKALIKES, UNRELATED, bfloat16, four_bit

SHAPES = [(768,), (96, 40), (60, 128), (2, 48, 64), (36, 52, 3), (3, 40, 56), (1, 12, 18, 22), (24, 12, 3, 3)]
SHAPES += [(2, 6, 4, 10, 12)]


def picture(rng, shape):
    """Noise with the spectrum of a photograph, in 256 levels, with burnt-out parts."""
    frequency = np.sqrt(sum(f**2 for f in np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij")))
    values = np.fft.ifftn(np.fft.fftn(rng.standard_normal(shape)) / (frequency + 0.01) ** (0.5 + len(shape) / 2)).real
    return np.round((values - values.mean()) / values.std() * 70 + 140).clip(0, 255)


def hidden_state(rng, shape):
    """Channels with sizes and means of their own, a few of them large."""
    return (rng.standard_normal(shape) + rng.standard_normal(shape[-1])) * np.exp(0.7 * rng.standard_normal(shape[-1]))


DATA = {
    "weights": lambda rng, shape: 0.02 * rng.standard_t(6, shape),
    "hidden state": hidden_state,
    "ReLU": lambda rng, shape: np.maximum(rng.standard_normal(shape) - 0.3, 0),
    "picture": picture,
}


def axis_of(rng, a, least=6, most=np.inf):
    return rng.choice([k for k, extent in enumerate(a.shape) if least <= extent <= most])


def widths(a, axis, before, after):
    return [(before, after) if k == axis else (0, 0) for k in range(a.ndim)]


def scale(rng, a):
    return a * np.float32(rng.choice([1, 2, 1 / 255, -1, 0.0371])) + np.float32(rng.choice([1, -1, 0.5, 128]) * a.std())


def channel_scale(rng, a):
    axis = axis_of(rng, a, 2, 24)
    shape = [extent if k == axis else 1 for k, extent in enumerate(a.shape)]
    return (a - np.float32(rng.uniform(-1, 1, shape) * a.std())) / np.float32(rng.uniform(0.2, 2, shape))


def padding(rng, a):
    for _ in range(rng.integers(1, 3)):
        a = np.pad(a, widths(a, axis_of(rng, a, 2), rng.choice([0, 0, 1, 3]), rng.integers(1, 9)))
    return a


def pitch(rng, a):
    rows = a.reshape(-1, np.prod(a.shape[rng.integers(1, a.ndim) :]))
    flat = np.pad(rows, ((0, 0), (0, rng.integers(1, 2 + rows.shape[1] // 4)))).ravel()
    return flat if rng.random() < 0.5 else flat[: a.size].reshape(a.shape)


def packing(rng, a):
    axis, group = rng.integers(0, min(2, a.ndim - 1)), rng.choice([4, 8])
    axis = axis if a.shape[axis] > 2 else 1
    a = np.pad(a, widths(a, axis, 0, -a.shape[axis] % group))
    return np.moveaxis(a.reshape(*a.shape[:axis], -1, group, *a.shape[axis + 1 :]), axis + 1, -1)


def roll(rng, a):
    if rng.random() < 0.3:
        return np.roll(a, rng.integers(1, a.size))
    for _ in range(rng.integers(1, 3)):
        axis = axis_of(rng, a)
        a = np.roll(a, rng.integers(1, a.shape[axis]), axis)
    return a


def shift(rng, a):
    shape, by = a.shape, rng.choice([-2, -1, 1, 2])
    a = a.ravel() if rng.random() < 0.3 else a
    axis = axis_of(rng, a, 10)
    padded = np.pad(a, widths(a, axis, 2, 2))
    return padded.take(np.arange(a.shape[axis]) + 2 + by, axis).reshape(shape)


def reordering(rng, a):
    axis = axis_of(rng, a)
    extent = a.shape[axis]
    count = rng.choice([n for n in range(3, 65) if extent % n == 0])
    order = rng.permutation(count)
    blocks = np.arange(extent).reshape(count, -1)[order]
    groups = np.arange(extent).reshape(-1, count)[:, order]
    return a.take((blocks if rng.random() < 0.7 else groups).ravel(), axis)


def bits(rng, a):
    a = np.ascontiguousarray(a)
    half = a.astype(ml_dtypes.bfloat16)
    readings = [a.byteswap(), a.view("i4"), half.view("f2"), half.view("i2"), a.astype("f2").view("u2"), a.view("u1")]
    return readings[rng.integers(len(readings))]


def layout(rng, a):
    if a.ndim == 1 or rng.random() < 0.2:
        return np.flip(a, axis_of(rng, a, 2))
    moved = a.transpose(rng.permutation(a.ndim) if a.ndim > 2 else (1, 0))
    return moved.reshape(a.shape) if rng.random() < 0.3 else moved


def wrong_cells(rng, b):
    b = b.copy()
    b.flat[rng.integers(0, b.size, 4)] = [np.nan, 1e4, 0, -7] if b.dtype.kind == "f" else [0, 1, 99, 127]
    return b


def missing_tile(rng, b):
    b, where = b.copy(), [slice(None)] * b.ndim
    for axis in np.argsort(b.shape)[-2:]:
        size = -(-b.shape[axis] // 4)
        start = size * rng.integers(0, 3)
        where[axis] = slice(start, start + size)
    b[tuple(where)] = 0
    return b


def eight_bit(a):
    step = np.ptp(a) / 255
    return (np.round(a / step) * step).astype("f4")


KINDS = [scale, channel_scale, padding, pitch, packing, roll, shift, reordering, bits, layout]
SETTINGS = ["alone", "with a layout mistake", "with wrong cells", "with a missing tile", "quantised"]


def mistaken(seed, kind, setting, a):
    """Makes the same mistake for one seed, whatever the values."""
    rng = np.random.default_rng(seed)
    if setting == "with a layout mistake":
        return kind(rng, layout(rng, a)) if kind is bits or seed % 2 else layout(rng, kind(rng, a))
    damage = {"with wrong cells": wrong_cells, "with a missing tile": missing_tile}.get(setting)
    return damage(rng, kind(rng, a)) if damage else kind(rng, a)


Trial = collections.namedtuple("Trial", "label a b share within")


def trial_of(rng, kind, setting):
    while True:
        data, shape, seed = rng.choice(list(DATA)), SHAPES[rng.integers(len(SHAPES))], rng.integers(1 << 30)
        a = DATA[data](rng, shape).astype("f4")
        rounded = [bfloat16, eight_bit, four_bit][seed % 3](a) if setting == "quantised" else a
        try:
            b = mistaken(seed, kind, setting, rounded)
            whole = mistaken(seed, kind, "alone", a)
        except ValueError:  # The shape has no axis for this mistake.
            continue
        if not np.array_equal(a, whole) and not np.array_equal(rounded, b):
            break
    share = 1
    if kind in (pitch, shift):
        numbers = np.arange(1, a.size + 1, dtype="f4").reshape(shape)
        share = np.isin(numbers, mistaken(seed, kind, setting, numbers)).mean()
    elif setting in ("with wrong cells", "with a missing tile"):
        share = 1 - np.sum((whole != b) & (whole == whole)) / a.size
    slack = 0.01 * np.abs(a).max() if kind in (bits, channel_scale) else 1e-3 * a.std()
    within = 1.5 * np.abs(rounded - a).max() + slack
    return Trial(f"{data} {shape} {seed}", a, np.ascontiguousarray(b), share, within)


def offers_for(program, pairs):
    """The first fix or explanation of each pair of arrays, or None."""
    for side, name in enumerate(("a.npz", "b.npz")):
        np.savez(program.folder / name, **{f"t{k}": pair[side] for k, pair in enumerate(pairs)})
    found = json.loads(program.run("diff", "a.npz", "b.npz", "--json", "--workers=1"))["pairs"]
    return [(pair["fixes"] + pair["explanations"] + [None])[0] for pair in found]


def outcomes_of(program, trials):
    """Evaluates each offer, and says whether it restores the cells that can be restored."""
    offers = offers_for(program, [(trial.a, trial.b) for trial in trials])
    lines, names = [], []
    for k, offer in enumerate(offers):
        if offer:
            lines += [f'b = load("b.npz", "t{k}")', f"r{k} = ({offer['expression']}).astype(float64)"]
            names.append(f"r{k}")
    values = program.evaluate(lines, names, workers=1)[1] if names else {}
    for k, (trial, offer) in enumerate(zip(trials, offers, strict=True)):
        share = np.mean(np.abs(values[f"r{k}"] - trial.a) <= trial.within) if offer else 0
        outcome = "missed" if not offer else "right" if share >= trial.share - 0.01 else "partial"
        yield outcome, f"{trial.label} as {trial.b.shape} {trial.b.dtype}: {share:.2f} of {trial.share:.2f} {offer}"


def unrelated_pairs(rng, trials):
    kinds = UNRELATED | DATA
    shapes = [(3,), (5,), (2, 3), (4, 4), (12,), (200,), (6, 8), (40, 12), (2, 5, 16), (3, 24, 32)]
    for name, _ in itertools.product(kinds, range(trials)):
        shape = shapes[rng.integers(len(shapes))]
        other = [shape, shape, shape[::-1], (*shape[:-1], shape[-1] + 3)][rng.integers(4)]
        yield f"{name} {shape} {other}", kinds[name](rng, shape).astype("f4"), kinds[name](rng, other).astype("f4")


def lookalike_pairs(rng, trials):
    for name, _ in itertools.product(LOOKALIKES, range(trials)):
        data, shape = rng.choice(list(DATA)), SHAPES[rng.integers(len(SHAPES))]
        a = DATA[data](rng, shape).astype("f4")
        yield f"{name} of {data} {shape}", a, LOOKALIKES[name](rng, a).astype("f4")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", type=lambda text: pathlib.Path(text).resolve())
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trials", type=int, default=10, help="for each kind in each setting")
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Program(options.cli, pathlib.Path(folder), lines_may_fail=True)
        for row, (kind, setting) in enumerate(itertools.product(KINDS, SETTINGS)):
            if options.only not in (label := f"{kind.__name__} {setting}"):
                continue
            rng = np.random.default_rng([options.seed, row])
            outcomes = list(outcomes_of(program, [trial_of(rng, kind, setting) for _ in range(options.trials)]))
            print(label, dict(collections.Counter(outcome for outcome, _ in outcomes)), flush=True)
            print(*(f"  {outcome} {text}\n" for outcome, text in outcomes if outcome != "right"), sep="", end="")
        for label, pairs_of in {"unrelated": unrelated_pairs, "lookalikes": lookalike_pairs}.items():
            if options.only not in label:
                continue
            cases = list(pairs_of(np.random.default_rng(options.seed), options.trials))
            offers = []
            for first in range(0, len(cases), 10):
                offers += offers_for(program, [case[1:] for case in cases[first : first + 10]])
            false = [(case[0], offer) for case, offer in zip(cases, offers, strict=True) if "agreeing" in (offer or {})]
            print(f"{label}: {len(false)} of {len(cases)} explained", *false, sep="\n  ")


if __name__ == "__main__":
    main()
