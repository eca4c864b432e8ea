"""What the Python package of a release had is still there. More may have come."""

import inspect
import json
from pathlib import Path

import pytest

import stridescope

PROMISED = json.loads((Path(__file__).parents[1] / "release-0.2/python.json").read_text())


@pytest.mark.parametrize("name", PROMISED)
def test_a_name_keeps_its_parameters_or_fields(name):
    kept = getattr(stridescope, name)
    if PROMISED[name]:
        assert list(inspect.signature(kept).parameters)[: len(PROMISED[name])] == PROMISED[name]
    else:
        assert issubclass(kept, Exception)
