"""`compare` and `assert_close` give `diff`'s findings, with fixes that run in the caller's library."""

import math

import numpy as np
import pytest
import torch

from stridescope import StridescopeError, assert_close, compare, save

pytestmark = pytest.mark.usefixtures("desktop")

X = np.random.default_rng(0).standard_normal((4, 6, 6), dtype="f4")


def message_of(actual, expected, **tolerances):
    with pytest.raises(AssertionError) as caught:
        assert_close(actual, expected, **tolerances)
    return str(caught.value)


def test_libraries_and_dtypes_mix_within_the_coarser_tolerance():
    assert_close(torch.tensor(X, requires_grad=True).bfloat16(), X.astype("f8"))
    assert_close([1, math.nan], torch.tensor([1, math.nan]))
    assert_close(X + 0.01, X, atol=0.02)
    assert "rtol 0 and atol 0" in message_of(torch.tensor(X).bfloat16(), X, rtol=0, atol=0)


def test_the_message_says_what_happened():
    assert message_of(X[0].T, X[0]).startswith("actual is expected transposed")
    broken = X.copy()
    broken[1, 2, 3] = math.nan
    assert "The worst is (1, 2, 3), where actual has nan" in message_of(broken, X)
    assert "actual has the shape (2,), and expected (3,)." in message_of([1, 2], [7, 8, 9])


@pytest.mark.parametrize("library", [np.array, torch.tensor])
@pytest.mark.parametrize("mistake", [lambda x: x.transpose(2, 0, 1), lambda x: x[:, ::-1].copy(), lambda x: x * 8])
@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: {"a'b": {"b": x}, "fine": [1]}, lambda x: (X[0], None, [x])])
def test_the_fix_runs_in_the_library_of_actual(library, mistake, wrap):
    actual = wrap(library(mistake(X)))
    [fix] = [row.removeprefix("Fix: ") for row in message_of(actual, wrap(X)).splitlines() if row.startswith("Fix: ")]
    fixed = eval(fix, {"actual": actual, "np": np, "torch": torch})
    assert type(fixed) is type(library(X))
    np.testing.assert_array_equal(fixed, X)


def test_a_tensor_without_a_partner_fails():
    assert message_of({"a": X, "b": X}, {"a": X, "c": X}) == "Only in expected: 'c'\nOnly in actual: 'b'"
    assert message_of({"b": X}, {"c": X}) == "Only in expected: 'c'\nOnly in actual: 'b'"


def test_the_report_has_typed_figures():
    save("-a.npz", {"net.w": X, "net.z": [1j, 2]})
    report = compare("-a.npz", {"blk.w": X + np.float32(1), "blk.z": [1j, math.inf]}, rename={"blk": "net"})
    assert (bool(report), report.first_to_differ, report.drift) == (False, "net.w", None)
    pair = report["net.w"]
    assert (pair.name_in_b, pair.mismatches, pair.shapes) == ("blk.w", X.size, (X.shape, X.shape))
    assert pair.rel_l2 == pytest.approx(math.sqrt(X.size) / np.linalg.norm(X))
    assert pair.explanations[0].agreeing == 1
    assert (report["net.z"].worst, report["net.z"].worst_b) == ((1,), complex(math.inf))
    assert compare(X, X)


def test_wrong_usage_gives_the_programs_message():
    with pytest.raises(StridescopeError, match="missing.npy"):
        compare("missing.npy", X)
    with pytest.raises(StridescopeError, match="'actual' holds Python objects"):
        assert_close(None, X)
    with pytest.raises(StridescopeError, match="'expected' holds no tensor"):
        assert_close(X, {})
    with pytest.raises(StridescopeError, match="no display"):
        compare(X, X, show=True)
