"""Files that onnx writes load as onnx reads them."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from files import assert_cuts_are_reported, assert_exports, assert_loads, errors_in, info, load_lines


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("onnx")
    python = Path(sys.prefix) / "onnx/bin/python"
    subprocess.run([python, "-I", "-B", Path(__file__).with_name("write_onnx.py")], cwd=folder, check=True)
    return folder


@pytest.fixture(autouse=True)
def types(written, program):
    """Copies the files to the program's folder, and returns the tensors of every type."""
    shutil.copytree(written, program.folder, dirs_exist_ok=True)
    return pickle.loads((written / "types.pkl").read_bytes())


def counted(count):
    return np.arange(count, dtype="f4") * 10


@pytest.mark.parametrize("name", ["types.onnx", "model/external.onnx"])
def test_every_type_in_every_field(program, types, name):
    status, members, _ = info(program, name)
    assert (status, list(members)) == (0, list(types))
    assert (members["raw INT4"]["stored_type"], members["raw INT4"]["stored_bytes"]) == ("int4", 130)
    assert_loads(program, name, types)
    assert_exports(program, name, types)


def test_constants_subgraphs_and_functions(program):
    expected = {
        "tensor": counted(5),
        "float": np.float32(1.5),
        "floats": np.float32([1.5, -2]),
        "int": np.int64(-7),
        "ints": np.int64([-1, 2**40]),
        "deep": counted(2),
        "w": counted(3),
        "w#3": counted(4),
        "w#2": counted(6),
        "local": counted(7),
    }
    status, members, _ = info(program, "nested.onnx")
    errors = errors_in(members)
    assert (status, [name for name in members if name not in errors]) == (0, list(expected))
    assert list(errors) == ["string", "sparse constant", "words", "sparse"]
    assert_loads(program, "nested.onnx", expected)


def test_a_bare_tensor_and_a_model_under_any_name(program, types):
    assert_loads(program, "input_0.pb", {"input_0": counted(3)})
    for name in ("model.pb", "3f9a", "model.npz"):
        shutil.copy(program.folder / "types.onnx", program.folder / name)
        assert_loads(program, name, {"scalar": types["scalar"]})
    assert_exports(program, "model.npz", {"scalar": types["scalar"]})


def test_external_data_stays_in_the_folder(program):
    status, members, _ = info(program, "model/astray.onnx")
    causes = dict.fromkeys(["up", "round", "absolute"], "outside its folder")
    causes |= {"absent": "no such file", "past": "cut short", "negative": "offset", "short": "fewer values"}
    causes["pointer"] = "Git LFS pointer"
    errors = errors_in(members)
    assert (status, list(errors)) == (1, list(causes))
    assert all(cause in errors[name] for name, cause in causes.items()), errors
    assert_loads(program, "model/astray.onnx", {"unmeasured": counted(2), "sound": counted(2)})


def test_links_open_as_in_a_cache_of_downloads(program, types):
    for number, name in enumerate(["model/external.onnx", "model/data/weights"]):
        (program.folder / name).symlink_to((program.folder / name).rename(program.folder / f"blob{number}"))
    assert_loads(program, "model/external.onnx", {"raw FLOAT": types["raw FLOAT"]})


def test_a_pack_holds_the_external_data(program, types):
    program.run_on(load_lines("model/external.onnx", ["raw INT64"]), "eval", "--save-session=all.stridepack")
    shutil.rmtree(program.folder / "model")
    program.run("eval", "all.stridepack", "--save=t0=t0.npy")
    np.testing.assert_array_equal(np.load(program.folder / "t0.npy"), types["raw INT64"])


@pytest.mark.parametrize("name", ["types.onnx", "nested.onnx"])
def test_a_cut_is_reported(program, name):
    assert_cuts_are_reported(program, name)


def test_what_lies_before_a_cut_loads(program, types):
    (program.folder / "half.onnx").write_bytes((program.folder / "types.onnx").read_bytes()[:9000])
    assert info(program, "half.onnx")[0] == 1
    assert_loads(program, "half.onnx", {"raw FLOAT": types["raw FLOAT"]})
