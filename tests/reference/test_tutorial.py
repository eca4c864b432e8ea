"""Follows docs/tutorial-port.md, with the script that it prints."""

import json
import re
import subprocess
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/tutorial-port.md").read_text()
SCRIPT = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]


def dump(program, script):
    subprocess.run([sys.executable, "-c", script], cwd=program.folder, check=True)


def test_finds_the_layer_and_the_transposed_weight(program):
    dump(program, SCRIPT)
    program.lines_may_fail = True
    report = json.loads(program.run("diff", "reference.npz", "port.npz", "--drift", "--json"))
    assert report["drift"]["first"] == "layers.5.linear"
    report = json.loads(program.run("diff", "reference-weights.npz", "port-weights.npz", "--json"))
    (wrong,) = (pair for pair in report["pairs"] if not pair["equal"])
    assert wrong["name"] == "layers.5.weight"
    assert f"`{wrong['fixes'][0]['expression']}` undoes it" in PAGE


def test_the_fixed_port_passes_and_its_softmax_overflows(program):
    dump(program, SCRIPT.replace("w.T.copy()", "w"))
    assert "All 16 pairs differ only by rounding" in program.run("diff", "reference.npz", "port.npz", "--drift")
    origin = program.run_on(re.findall(r"-e '(.*?)'", PAGE), "origin", "--name=p", "--at=4,14")
    assert "first made by divide in line 3" in origin
    assert "exp made in line 2" in origin
