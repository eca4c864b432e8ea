"""The line that converts a format which is not read keeps dtypes, shapes and values, and says what it leaves out."""

import contextlib
import gzip
import io
import pickle
import zipfile

import h5py
import numpy as np
import pytest
import scipy.io
import tifffile
import torch
from PIL import Image

from files import assert_loads, info

VALUES = np.arange(24).reshape(2, 3, 4) * 10


def convert(program, name):
    """Runs the line that the program offers, and returns what it prints."""
    status, _, message = info(program, name)
    assert status == 2
    with contextlib.chdir(program.folder), contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(message.split("converts it: ")[1], {})
    return printed.getvalue()


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_torchscript(program):
    layer = torch.nn.Linear(2, 3).half()
    torch.jit.save(torch.jit.script(layer), program.folder / "m.pt")
    convert(program, "m.pt")
    assert_loads(program, "m.converted.pt", {name: each.numpy() for name, each in layer.state_dict().items()})


def test_pickle(program):
    saved = {"a": [VALUES, {"b": torch.ones(2)}], "masked": np.ma.masked_less(VALUES, 30), "step": 3}
    (program.folder / "it's.pkl").write_bytes(pickle.dumps(saved))
    assert convert(program, "it's.pkl") == "Left out: ['masked', 'step']\n"
    assert_loads(program, "it's.npz", {"a.0": VALUES, "a.1.b": np.ones(2, "f4")})


def test_matlab(program):
    arrays = {"narrow": np.uint8([[1, 2]]), "cube": VALUES, "mask": VALUES > 50, "waves": (VALUES * 1j).astype("c8")}
    scipy.io.savemat(program.folder / "m.mat", arrays | {"text": "a", "record": {"a": 1}})
    # MATLAB stores small whole doubles as bytes, which SciPy never does. This is the class of the first variable.
    content = bytearray((program.folder / "m.mat").read_bytes())
    content[144] = 6
    (program.folder / "m.mat").write_bytes(content)
    assert convert(program, "m.mat") == "Left out: ['text', 'record']\n"
    assert_loads(program, "m.npz", arrays | {"narrow": np.float64([[1, 2]])})


@pytest.mark.parametrize("options", [{}, {"byteorder": ">"}, {"bigtiff": True}, {"bigtiff": True, "byteorder": ">"}])
def test_tiff(program, options):
    pages, colours = VALUES.astype("i2"), VALUES.reshape(2, 4, 3).astype("u2") * 200
    with tifffile.TiffWriter(program.folder / "t.tif", **options) as writer:
        writer.write(pages, photometric="minisblack", metadata=None)
        writer.write(colours, photometric="rgb", metadata=None)
    convert(program, "t.tif")
    assert_loads(program, "t.npz", {"series0": pages, "series1": colours})


def test_keras(program):
    with zipfile.ZipFile(program.folder / "m.keras", "w") as archive, io.BytesIO() as weights:
        with h5py.File(weights, "w") as file:
            file["layers/dense/vars/0"] = VALUES
        archive.writestr("config.json", "{}")
        archive.writestr("model.weights.h5", weights.getvalue())
    convert(program, "m.keras")
    assert_loads(program, "m.h5", {"layers/dense/vars/0": VALUES})


def test_gzip(program):
    with gzip.open(program.folder / "a.npy.gz", "wb") as file:
        np.save(file, VALUES)
    convert(program, "a.npy.gz")
    assert_loads(program, "a.npy", {"a": VALUES})


def test_formats_without_a_line_are_named(program):
    for kind in ("GIF", "WebP"):
        Image.new("RGB", (4, 3)).save(program.folder / f"{kind}.jpg", kind)
    with scipy.io.netcdf_file(program.folder / "NetCDF.nc", "w") as file:
        file.createDimension("x", 3)
    for name in ("GIF.jpg", "WebP.jpg", "NetCDF.nc"):
        status, _, message = info(program, name)
        assert (status, f"It is a {name.split('.')[0]}" in message, "Python" in message) == (2, True, False)
