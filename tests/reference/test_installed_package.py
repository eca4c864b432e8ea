"""The Python package works outside the checkout, from its wheel and from a git URL."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "app/python"
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]

PORT = """
import copy, sys, torch
sys.path.insert(0, "site")
import stridescope
torch.manual_seed(0)
model = torch.nn.TransformerEncoder(torch.nn.TransformerEncoderLayer(64, 4, 128), 3).eval()
port, x = copy.deepcopy(model).bfloat16(), torch.randn(10, 2, 64)
for _ in range(2):
    with stridescope.record(model, "a.safetensors"), stridescope.record(port, "b.safetensors"):
        model(x), port(x.bfloat16())
    print(stridescope.compare("a.safetensors", "b.safetensors", drift=True).drift.first)
    port.layers[1].linear1.weight.data[5].neg_()
"""


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wheel():
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "./clone/app/python")
    return next(Path().glob("stridescope-*-py3-none-any.whl"))


def git_url():
    git = ["git", "-C", "clone", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--message=test"]):
        run(*git, *command)
    return f"git+{Path('clone').resolve().as_uri()}#subdirectory=app/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_finds_the_spoiled_module(desktop, source):
    shutil.copytree(SOURCE, "clone/app/python")
    run(sys.executable, "-m", "pip", "install", *OFFLINE, "--target=site", source())
    shutil.rmtree("clone")
    assert Path("site/stridescope/py.typed").exists()
    assert run(sys.executable, "-I", "-c", PORT).split() == ["None", "layers.1.linear1"]
