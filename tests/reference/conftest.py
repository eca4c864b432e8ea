"""The suite's options and fixtures, and the rule that the list of known failures only shrinks."""

import json
from pathlib import Path

import pytest

from known_failures import KNOWN_FAILURES
from program import Program

BUILT_CLI = Path(__file__).parents[2] / "build/bin/stridescope-cli"


def pytest_addoption(parser):
    parser.addoption("--cli", type=lambda text: Path(text).resolve(), default=BUILT_CLI, help="the program to test")
    parser.addoption("--seed", type=int, default=0, help="chooses the random worksheets")
    parser.addoption("--count", type=int, default=200, help="the number of random worksheets")


def pytest_generate_tests(metafunc):
    options = metafunc.config.option
    if "seed" in metafunc.fixturenames:
        seeds = [f"{options.seed}.{index}" for index in range(options.count)]
        metafunc.parametrize("seed", seeds, scope="module")
    if "function" in metafunc.fixturenames:
        functions = json.loads(Program(options.cli, Path()).run("functions", "--json"))["functions"]
        assert functions, "The program lists no function."
        metafunc.parametrize("function", functions, ids=lambda function: function["name"])


def pytest_collection_modifyitems(items):
    """Expects each listed test to fail. One that passes fails the suite, by `xfail_strict` in pytest.ini."""
    reasons = {name: reason for reason, names in KNOWN_FAILURES.items() for name in names}
    for item in items:
        if item.name in reasons:
            item.add_marker(pytest.mark.xfail(reason=reasons[item.name]))


@pytest.fixture
def program(pytestconfig, tmp_path):
    return Program(pytestconfig.option.cli, tmp_path)
