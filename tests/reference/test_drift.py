"""`diff --drift` on PyTorch models in three precisions, and the figures of a pair against NumPy."""

import numpy as np
import pytest
import torch

from ported_models import BUGS, activations_of, cases_of, cnn, drift_between


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32], ids=str)
@pytest.mark.parametrize("model", BUGS, ids=lambda model: model.__name__)
def test_names_the_activation_that_a_bug_changes(program, pytestconfig, model, dtype):
    seed = pytestconfig.option.seed
    reference = activations_of(model, torch.float64, seed)
    correct, *bugs = cases_of(model, dtype)
    for bug, place in (correct, bugs[(seed + dtype.itemsize + (dtype == torch.float16)) % len(bugs)]):
        drift = drift_between(program.path, program.folder, reference, activations_of(model, dtype, seed, bug))["drift"]
        assert drift["first"] == place, bug
        assert drift["precisions"] == ["float32", str(dtype).removeprefix("torch.")]


def test_sees_through_channels_last_and_gives_numpys_figures(program):
    reference = activations_of(cnn, torch.float64, 0)
    port = activations_of(cnn, torch.bfloat16, 0)
    stored = {name: np.ascontiguousarray(np.moveaxis(x, 1, -1)) if x.ndim == 4 else x for name, x in port.items()}
    report = drift_between(program.path, program.folder, reference, stored)
    assert report["drift"]["first"] is None
    assert [pair["name"] for pair in report["pairs"]] == list(reference)
    for pair in report["pairs"]:
        a, b = (side[pair["name"]].astype(np.float64).ravel() for side in (reference, port))
        assert pair["rel_l2"] == pytest.approx(np.linalg.norm(a - b) / np.linalg.norm(a), rel=1e-9)
        assert pair["cosine"] == pytest.approx(a @ b / np.linalg.norm(a) / np.linalg.norm(b), rel=1e-9)
