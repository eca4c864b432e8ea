"""Files that h5py writes load as h5py reads them."""

import json
import os
import shutil

import h5py
import ml_dtypes
import numpy as np
import pytest

from files import assert_cuts_are_reported, assert_exports, assert_loads, errors_in, info, load_lines

KINDS = "?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"
VALUES = np.random.default_rng(0).integers(0, 100, (5, 7, 3))
STORAGES = {
    "contiguous": {},
    "chunked": {"chunks": (2, 3, 2)},
    "gzip": {"compression": "gzip", "shuffle": True, "fletcher32": True},
    "growing": {"maxshape": (None, 7, None), "chunks": (8, 7, 8)},
}


def create(program, name="f.h5", **options):
    return h5py.File(program.folder / name, "w", **options)


def read(program, members):
    with h5py.File(program.folder / "f.h5") as file:
        return {member: np.asarray(file[member][()]) for member in members}


@pytest.mark.parametrize("options", [{}, {"libver": ("v110", "v110"), "userblock_size": 1024}], ids=["old", "new"])
def test_every_dtype_order_and_storage(program, options):
    with create(program, **options) as file:
        for storage, arguments in STORAGES.items():
            for dtype in [order + kind for order in "<>" for kind in KINDS]:
                values = VALUES * (1 - 2j) if "c" in dtype else VALUES
                file.create_dataset(f"{storage}/{dtype}", data=values.astype(dtype), **arguments)
    status, members, message = info(program, "f.h5")
    assert (status, len(members), message) == (0, 2 * len(KINDS) * len(STORAGES), "")
    assert_loads(program, "f.h5", read(program, members))
    assert_exports(program, "f.h5", read(program, members))


def test_unusual_datasets(program):
    with create(program) as file:
        file["scalar"] = 2.5
        file["empty"] = np.zeros((0, 3), "f4")
        file.create_dataset("unwritten", (200, 300), "i2", fillvalue=7)
        file.create_dataset("holes", (9, 9), "f4", chunks=(2, 2), fillvalue=-1)[3:5, 4:] = 6
        file.create_dataset("many chunks", data=np.arange(70 * 90).reshape(70, 90), chunks=(2, 1))
        file.create_dataset("scaled", data=VALUES, scaleoffset=0)
        file.create_dataset("szip", data=VALUES.astype("i4"), compression="szip")
        file.create_dataset("enum", data=[0, 42], dtype=h5py.enum_dtype({"a": 0, "b": 42}, "i2"))
        file.create_dataset("arrays", (2,), ("f4", (3,)))[1] = np.float32([1, 2, 3])
        compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        compact.set_layout(h5py.h5d.COMPACT)
        file.create_dataset("compact", data=VALUES, dcpl=compact)
        for name, base in {"big": h5py.h5t.STD_I16BE, "little": h5py.h5t.STD_I16LE}.items():
            twelve_bits = base.copy()
            twelve_bits.set_precision(12)
            h5py.h5d.create(file.id, name.encode(), twelve_bits, h5py.h5s.create_simple((2,)))
            file[name][:] = [-2048, 5]
    assert_loads(program, "f.h5", read(program, info(program, "f.h5")[1]))


def test_contiguous_values_are_read_where_they_lie(program):
    with create(program, userblock_size=512) as file:
        offset = file.create_dataset("w", data=VALUES).id.get_offset()
    assert f"offset={offset})" in program.export(load_lines("f.h5", ["w"]), "numpy").read_text()


def test_opaque_cells_are_taken_for_bfloat16_or_need_a_dtype(program):
    halves, eighths = VALUES.astype(ml_dtypes.bfloat16), (VALUES % 8).astype(ml_dtypes.float8_e4m3fn)
    with create(program) as file:
        file["halves"] = halves
        file.create_dataset("gzip", data=halves, compression="gzip")
        file["eighths"] = eighths.view("V1")
    members = info(program, "f.h5")[1]
    assert "taken for bfloat16" in members["halves"]["assumption"]
    assert "dtype=" in errors_in(members)["eighths"]
    assert_loads(program, "f.h5", {"halves": halves, "gzip": halves})
    assert_exports(program, "f.h5", {"halves": halves, "gzip": halves})
    lines = ['e = load("f.h5", "eighths", dtype=float8_e4m3fn)', 'h = load("f.h5", "halves", dtype=uint16)']
    _, values = program.evaluate(lines, ["e", "h"])
    np.testing.assert_array_equal(values["e"].astype(int), VALUES % 8)
    np.testing.assert_array_equal(values["h"], halves.view("u2"))


def test_a_newer_layout_loads_or_is_called_so(program):
    with create(program, libver="latest") as file:
        file.create_dataset("gzip", data=VALUES, compression="gzip")
        file["plain"] = VALUES
    errors = errors_in(info(program, "f.h5")[1])
    assert all("too new for libhdf5" in message for message in errors.values())
    assert_loads(program, "f.h5", dict.fromkeys({"plain"} | ({"gzip"} - set(errors)), VALUES))


@pytest.mark.parametrize(("is_tracked", "order"), [(True, ["z", "l10", "l2"]), (False, ["l2", "l10", "z"])])
def test_the_order_is_that_of_creation_or_else_natural(program, is_tracked, order):
    with create(program, track_order=is_tracked) as file:
        for name in ("z", "l10", "l2"):
            file[name] = 1
    assert list(info(program, "f.h5")[1]) == order


def test_links_are_ties_and_cycles_end(program):
    with create(program) as file:
        file["a/kernel:0"] = VALUES
        file["a/up"] = file["/"]
        file["hard"] = file["a/kernel:0"]
        file["soft"] = h5py.SoftLink("/a/up/hard")
        file["ring"] = h5py.SoftLink("/ring")
        file["nowhere"] = h5py.SoftLink("/absent")
    status, members, _ = info(program, "f.h5")
    ties = {name: member.get("tied_to") for name, member in members.items()}
    assert (status, ties) == (0, {"a/kernel:0": None, "hard": "a/kernel:0", "soft": "a/kernel:0"})
    assert_loads(program, "f.h5", dict.fromkeys(members, VALUES))


def test_no_other_file_is_opened_and_the_unreadable_fail_alone(program):
    other = str(program.folder / "other")
    with create(program) as file:
        file["sound"] = VALUES
        file["link"] = h5py.ExternalLink(other, "/w")
        file["through"] = h5py.SoftLink("/link/w")
        file.create_dataset("stored", (4,), "u1", external=[(other, 0, 4)])
        layout = h5py.VirtualLayout((4,), "u1", maxshape=(None,))
        layout[: h5py.h5s.UNLIMITED] = h5py.VirtualSource(other, "w", (4,), maxshape=(None,))[: h5py.h5s.UNLIMITED]
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("lzf", data=VALUES, compression="lzf")
        file["text"] = "a"
        file["records"] = np.zeros(2, "f4,f4")
        file["long"] = np.zeros(2, np.longdouble)
        file["null"] = h5py.Empty("f4")
    # Opening a pipe that nobody writes to would wait for ever.
    os.mkfifo(other)
    status, members, message = info(program, "f.h5", "--stats")
    causes = {"link": "other files", "stored": "another file", "virtual": "Virtual", "lzf": "plug-in"}
    causes |= {"text": "Strings", "records": "Records", "long": "Floats", "null": "no shape"}
    errors = errors_in(members)
    assert (status, message, set(members) - set(errors)) == (0, "", {"sound"})
    assert all(cause in errors[name] for name, cause in causes.items()), errors


def test_matlab_variables_have_their_own_shapes(program):
    """MATLAB writes its column-major arrays as they lie, under reversed extents."""
    expected = {
        "cube": VALUES.astype("f8"),
        "s/mask": VALUES > 50,
        "waves": (VALUES * (1 + 2j)).astype("c8"),
        "none": np.zeros((0, 3), "i2"),
    }
    with create(program, "m.mat", userblock_size=512) as file:

        def add(name, kind, data, **options):
            file.create_dataset(name, data=data, **options).attrs["MATLAB_class"] = np.bytes_(kind)

        add("cube", "double", expected["cube"].T)
        add("s/mask", "logical", expected["s/mask"].T.astype("u1"), compression="gzip")
        add("waves", "single", expected["waves"].T.copy().view([("real", "f4"), ("imag", "f4")]))
        add("none", "int16", np.uint64([0, 3]))
        file["none"].attrs["MATLAB_empty"] = np.uint8(1)
        add("text", "char", np.uint16([[104], [105]]))
        file.create_group("sparse").attrs["MATLAB_sparse"] = np.uint64(3)
        file["sparse/data"] = [1.0]
    with (program.folder / "m.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert list(errors_in(info(program, "m.mat")[1])) == ["sparse", "text"]
    assert_loads(program, "m.mat", expected)
    assert_exports(program, "m.mat", expected)


def test_a_file_in_a_pack(program):
    with create(program) as file:
        file.create_dataset("w", data=VALUES, compression="gzip")
    program.run_on(load_lines("f.h5", ["w"]), "eval", "--save-session=all.stridepack")
    (program.folder / "f.h5").unlink()
    program.run("eval", "all.stridepack", "--save=t0=t0.npy")
    np.testing.assert_array_equal(np.load(program.folder / "t0.npy"), VALUES)


def test_damage_is_reported_in_our_words_alone(program):
    with create(program) as file:
        chunk = file.create_dataset("bad", data=VALUES, compression="gzip").id.get_chunk_info(0)
        file["sound"] = VALUES
    assert_cuts_are_reported(program, "f.h5")
    shutil.copy(program.folder / "f.h5", program.folder / "g.h5")
    with (program.folder / "g.h5").open("r+b") as file:
        file.seek(chunk.byte_offset)
        file.write(bytes(8))
    status, members, message = info(program, "g.h5", "--stats")
    assert (status, list(errors_in(members)), message) == (1, ["bad"], "")


def test_limits(program):
    with create(program) as file:
        file.create_dataset("vast", (2**25, 2**25), "f4", chunks=(8, 8))
    status, members, _ = info(program, "f.h5", "--stats")
    assert (status, members["vast"]["shape"]) == (2, [2**25, 2**25])
    assert "CapacityExceeded" in json.dumps(members)
    with create(program) as file:
        file["g/" * 300 + "w"] = 1
    status, _, message = info(program, "f.h5")
    assert (status, "levels of groups" in message) == (2, True)
