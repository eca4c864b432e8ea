"""Checkpoints that PyTorch writes load as PyTorch loads them."""

import argparse
import collections
import json
import subprocess
import tarfile
import zipfile

import numpy as np
import pytest
import torch

from exported import LIBRARIES, as_array, declined_lines, execute

DTYPES = [
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    *("bool", "float8_e4m3fn", "float8_e5m2", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"),
]
BOTH_FORMATS = pytest.mark.parametrize("as_zip", [True, False], ids=["zip", "legacy"])
Pair = collections.namedtuple("Pair", "first second")


class Trap:
    """Unpickling it would make a file."""

    def __reduce__(self):
        return open, ("ran", "w")


class Subclass(torch.Tensor):
    pass


class Reduced:
    """Is pickled as the call and the state that it is given."""

    def __init__(self, *parts):
        self.parts = parts

    def __reduce__(self):
        return self.parts


class Output(collections.OrderedDict):
    """Its entries are its attributes too."""

    def __init__(self, **entries):
        super().__init__(entries)
        vars(self).update(entries)


def save(program, value, as_zip=True, name="c.pt", **options):
    torch.save(value, program.folder / name, _use_new_zipfile_serialization=as_zip, **options)


def listing(program, name="c.pt"):
    return {member["name"]: member for member in json.loads(program.run("info", name, "--json"))["tensors"]}


def load_lines(members, name="c.pt"):
    return [f"t{k} = load({json.dumps(name)}, {json.dumps(member)})" for k, member in enumerate(members)]


def assert_holds(program, expected, name="c.pt"):
    """Checks the names and their order, and each tensor's dtype, values, strides and offset."""
    assert list(listing(program, name)) == list(expected)
    entries, values = program.evaluate(load_lines(expected, name), [f"t{k}" for k in range(len(expected))])
    for k, (member, tensor) in enumerate(expected.items()):
        np.testing.assert_array_equal(values[f"t{k}"], as_array(tensor, "torch"), member, strict=True)
        assert entries[f"t{k}"]["strides"] == list(tensor.stride()), member
        assert entries[f"t{k}"]["offset"] == tensor.storage_offset(), member


def views():
    weight = torch.arange(24.0).reshape(6, 4) * 10
    return {
        "window": weight[1:, ::2].T,
        "weight": weight,
        "tied": weight,
        "cell": weight[2, 3],
        "broadcast": weight[1].expand(3, 4),
        "none": weight[6:],
        "channels_last": torch.arange(24).reshape(1, 2, 3, 4).bfloat16().to(memory_format=torch.channels_last),
        "empty": torch.zeros(0, 3),
    }


def rezipped(program, change, compression=zipfile.ZIP_STORED):
    """Writes c.pt again with its entries in reverse, after `change(name, content)`."""
    with zipfile.ZipFile(program.folder / "c.pt") as archive:
        entries = {name: archive.read(name) for name in reversed(archive.namelist())}
    with zipfile.ZipFile(program.folder / "c.pt", "w", compression) as archive:
        for name, content in entries.items():
            archive.writestr(name, change(name, content))


@BOTH_FORMATS
@pytest.mark.parametrize("protocol", [1, 2, 3, 4, 5])
def test_every_dtype_and_view_in_every_protocol(program, as_zip, protocol):
    tensors = {name: (torch.arange(6).reshape(2, 3) * 3).to(getattr(torch, name)) for name in DTYPES} | views()
    save(program, tensors, as_zip, pickle_protocol=protocol)
    assert_holds(program, tensors)


@BOTH_FORMATS
@pytest.mark.parametrize("protocol", [2, 5])
def test_a_name_is_the_way_to_the_tensor_and_nothing_is_called(program, as_zip, protocol):
    t = [torch.tensor([k]) for k in range(12)]
    cycle = [t[0]]
    cycle.append(cycle)
    noted = torch.nn.Parameter(torch.ones(2))
    noted.note = "an attribute"
    value = {
        "cycle": cycle,
        "passed over": [Trap(), np.float64(2), np.eye(2), {1, 2}, b"\xff", bytearray(3), 2**80, 1j, torch.int8],
        "ordered": collections.OrderedDict(a=(None, t[1])),
        "keys": {-3: t[2], True: t[3], 0.5: t[4], (1, "é"): t[5]},
        "default": collections.defaultdict(list, k=[t[6]]),
        "pair": Pair(t[7], 0),
        "max": torch.return_types.max((t[8], t[9])),
        "args": argparse.Namespace(rate=0.1, mean=t[10]),
        "args.mean": t[11],
        "noted": noted,
        "subclass": torch.ones(3).as_subclass(Subclass),
    }
    save(program, value, as_zip, pickle_protocol=protocol)
    names = "cycle.0|ordered.a.1|keys.-3|keys.True|keys.0.5|keys.(1, 'é')|default.k.0|pair.0|max.0|max.1|args.mean"
    expected = dict(zip([*names.split("|"), "args.mean#2"], t, strict=True))
    assert_holds(program, expected | {"noted": noted, "subclass": torch.ones(3)})
    assert not (program.folder / "ran").exists()


@BOTH_FORMATS
@pytest.mark.filterwarnings("ignore")
def test_a_whole_module_has_the_names_of_its_state_dict(program, as_zip):
    layer = torch.nn.Linear(3, 3)
    model = torch.nn.Sequential(layer, torch.nn.BatchNorm1d(3), torch.nn.Sequential(layer))
    optimiser = torch.optim.Adam(model.parameters())
    model(torch.randn(4, 3)).sum().backward()
    optimiser.step()
    save(program, {"model": model, "adam": optimiser.state_dict()}, as_zip)
    states = optimiser.state_dict()["state"]
    assert_holds(
        program,
        model.state_dict(prefix="model.")
        | {f"adam.state.{k}.{name}": tensor for k, state in states.items() for name, tensor in state.items()},
    )


def test_an_entry_that_is_an_attribute_too_is_listed_once(program):
    output = Output(logits=torch.eye(2), states=(torch.ones(1), torch.ones(2).as_subclass(Subclass)))
    save(program, output)
    assert_holds(program, {"logits": torch.eye(2), "states.0": torch.ones(1), "states.1": torch.ones(2)})


@pytest.mark.filterwarnings("ignore")
def test_parameters_and_tensors_as_early_versions_saved_them(program):
    weight = torch.arange(6.0).reshape(2, 3)
    old = {
        "parameter": Reduced(torch.nn.Parameter, (), (weight, torch.ones(2, 3), None, True, False)),
        "tensor": Reduced(torch.FloatTensor, (), (weight.storage(), 1, (2, 2), (1, 3))),
    }
    save(program, old, as_zip=False)
    assert_holds(program, torch.load(program.folder / "c.pt", weights_only=False))


@pytest.mark.parametrize("variant", [tarfile.PAX_FORMAT, tarfile.USTAR_FORMAT])
def test_the_tar_format_is_named(program, variant):
    with tarfile.open(program.folder / "c.pt", "w", format=variant) as archive:
        for name in ("sys_info", "pickle", "tensors", "storages"):
            (program.folder / name).write_bytes(b"N.")
            archive.add(program.folder / name, name)
    with pytest.raises(ChildProcessError, match="tar format of PyTorch"):
        listing(program)


@BOTH_FORMATS
def test_ties_are_listed_and_share_a_storage_until_it_is_written(program, as_zip):
    save(program, views(), as_zip)
    members = listing(program)
    assert members["tied"]["tied_to"] == "weight"
    assert members["weight"]["shares_storage_with"] == "window"
    assert not {"tied_to", "shares_storage_with"} & {*members["window"], *members["channels_last"]}
    lines = [*load_lines(["weight", "window"]), "t0[1, 0] = -1", 'again = load("c.pt", "tied")']
    _, values = program.evaluate(lines, ["t1", "again"])
    assert (values["t1"][0, 0], values["again"][1, 0]) == (-1, 40)


@pytest.mark.parametrize("library", LIBRARIES)
def test_exported_code_keeps_layouts_and_ties(program, library):
    tensors = views()
    save(program, tensors)
    lines = [*load_lines(tensors), "t1[1] = -1", "seen = as_strided(t0, (2,), (1,))"]
    tensors["weight"][1] = -1
    names = execute(program.export(lines, library))
    for k, tensor in enumerate(tensors.values()):
        np.testing.assert_array_equal(as_array(names[f"t{k}"], library), as_array(tensor, "torch"), strict=True)
    assert names["seen"].tolist() == [-1, -1]

    rezipped(program, lambda _, content: content, zipfile.ZIP_DEFLATED)
    assert "depend on its storage" in declined_lines(program.export(lines, library))[lines[0]]


def test_deflated_and_big_endian_archives(program):
    tensors = {name: tensor for name, tensor in views().items() if tensor.dtype == torch.float32}
    save(program, tensors)
    rezipped(program, lambda _, content: content, zipfile.ZIP_DEFLATED)
    assert_holds(program, tensors)

    def swapped(name, content):
        if "/data/" in name:
            return np.frombuffer(content, "f4").byteswap().tobytes()
        return b"big" if name.endswith("/byteorder") else content

    rezipped(program, swapped)
    assert_holds(program, torch.load(program.folder / "c.pt"))
    assert_holds(program, tensors)


def test_lazy_conjugates_and_negatives_are_resolved(program):
    numbers = torch.tensor([[1 + 2j, -3 - 4j]])
    tensors = {"plain": numbers, "adjoint": numbers.mH, "negative": torch.tensor([5 + 6j, 7 - 8j]).conj().imag}
    save(program, tensors)
    assert_holds(program, tensors)


@pytest.mark.filterwarnings("ignore")
def test_other_kinds_of_tensor_fail_alone(program):
    others = {
        "sparse": torch.eye(2).to_sparse(),
        "njt": torch.nested.nested_tensor([torch.ones(1), torch.ones(2)], layout=torch.jagged),
        "quint4x2": torch.quantize_per_tensor(torch.ones(2), 0.5, 3, torch.quint4x2),
        "meta": torch.ones(2, device="meta"),
        "float8_e8m0fnu": torch.ones(2).to(torch.float8_e8m0fnu),
    }
    save(program, others | {"q": torch.quantize_per_tensor(torch.tensor([1.0, -2.0]), 0.5, 3, torch.qint8)})
    members = listing(program)
    for name in others:
        assert name in members[name]["error"]["message"].split(": ", 1)[1]
        assert "assumption" not in members[name]
    assert members["q"]["stored_type"] == "qint8"
    assert "(q - 3) * 0.5" in members["q"]["assumption"]
    _, values = program.evaluate(['q = load("c.pt", "q")', 'e = load("c.pt", "float8_e8m0fnu", dtype=uint8)'], "qe")
    assert (values["q"].tolist(), values["e"].tolist()) == ([5, -1], [127, 127])


def test_shards_open_through_symbolic_links(program):
    tensors = {"a": torch.arange(3), "b": torch.eye(2).T}
    snapshot = program.folder / "snapshot"
    snapshot.mkdir()
    shards = {name: f"pytorch_model-0000{k}-of-00002.bin" for k, name in enumerate(tensors, 1)}
    for name, shard in shards.items():
        save(program, {name: tensors[name]}, as_zip=name == "a", name=f"blob-{name}")
        (snapshot / shard).symlink_to(f"../blob-{name}")
    (program.folder / "blob-index").write_text(json.dumps({"weight_map": shards}))
    (snapshot / "pytorch_model.bin.index.json").symlink_to("../blob-index")
    save(program, argparse.Namespace(), name="snapshot/training_args.bin")
    assert_holds(program, tensors, "snapshot/pytorch_model.bin.index.json")
    assert_holds(program, tensors, "snapshot")


@pytest.mark.filterwarnings("ignore")
def test_a_shard_that_is_not_read_fails_alone(program):
    (program.folder / "model").mkdir()
    for name in ("model/sound.bin", "outside.bin"):
        save(program, dict.fromkeys(["sound", "up", "absolute"], torch.ones(1)), name=name)
    torch.jit.trace(torch.nn.Linear(1, 1), torch.ones(1)).save(program.folder / "model/script.bin")
    (program.folder / "model/pointer.bin").write_text("version https://git-lfs.github.com/spec/v1\n")
    faults = {
        "up": ("../outside.bin", "outside its folder"),
        "absolute": (str(program.folder / "outside.bin"), "outside its folder"),
        "script": ("script.bin", "TorchScript"),
        "pointer": ("pointer.bin", "Git LFS pointer"),
        "itself": ("m.index.json", "cannot be a shard"),
    }
    index = program.folder / "model/m.index.json"
    index.write_text(json.dumps({"weight_map": {"sound": "sound.bin"} | {k: v[0] for k, v in faults.items()}}))
    done = subprocess.run([program.path, "info", index, "--json"], capture_output=True, text=True)
    sound, *others = json.loads(done.stdout)["tensors"]
    assert (done.returncode, sound["shape"]) == (1, [1])
    for member, (_, cause) in zip(others, faults.values(), strict=True):
        assert cause in member["error"]["message"]


@BOTH_FORMATS
def test_a_file_that_is_cut_short_says_so(program, as_zip):
    save(program, {"a": torch.ones(50), "b": torch.ones(50)}, as_zip)
    whole = (program.folder / "c.pt").read_bytes()
    for length in [5, *range(20, len(whole), 97), len(whole) - 1]:
        (program.folder / "cut.pt").write_bytes(whole[:length])
        done = subprocess.run([program.path, "info", program.folder / "cut.pt"], capture_output=True, text=True)
        assert done.returncode in (1, 2), length
        assert "cut short" in done.stderr, length
