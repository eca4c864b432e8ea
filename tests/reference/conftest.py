"""The suite's options and fixtures."""

import json
from pathlib import Path

import pytest

from program import Program

BUILT_CLI = Path(__file__).parents[2] / "build/bin/stridescope-cli"


def pytest_addoption(parser):
    parser.addoption("--cli", type=lambda text: Path(text).resolve(), default=BUILT_CLI, help="the program to test")
    parser.addoption("--seed", type=int, default=0, help="chooses the random worksheets")
    parser.addoption("--count", type=int, default=200, help="the number of random worksheets")
    parser.addoption("--draws", type=int, default=6, help="the number of cases of each template of a call")


def pytest_generate_tests(metafunc):
    options = metafunc.config.option
    if "seed" in metafunc.fixturenames:
        seeds = [f"{options.seed}.{index}" for index in range(options.count)]
        metafunc.parametrize("seed", seeds, scope="module")
    if "function" in metafunc.fixturenames:
        functions = json.loads(Program(options.cli, Path()).run("functions", "--json"))["functions"]
        assert functions, "The program lists no function."
        metafunc.parametrize("function", functions, ids=lambda function: function["name"])


@pytest.fixture
def program(pytestconfig, tmp_path):
    return Program(pytestconfig.option.cli, tmp_path)
