"""The suite's options and fixtures."""

import json
import resource
import signal
import tempfile
from pathlib import Path

import pytest

from desktop import Desktop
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


@pytest.fixture
def desktop(program, monkeypatch):
    """Puts both programs within reach of the Python package and of gdb, with no display and nothing remembered."""
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory() as home:
        for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "STRIDESCOPE_SHOW"):
            monkeypatch.delenv(variable, raising=False)
        for variable in ("TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "IPYTHONDIR"):
            monkeypatch.setenv(variable, home)
        monkeypatch.setenv("STRIDESCOPE_BIN", str(program.path.parent))
        monkeypatch.chdir(program.folder)
        desktop = Desktop(program, Path(home))
        yield desktop
        desktop.signal_windows(signal.SIGKILL)


@pytest.fixture
def display(desktop, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    return desktop


@pytest.fixture
def small_disk():
    """Makes this process's writes fail once a file has 100,000 bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_FSIZE, before)
