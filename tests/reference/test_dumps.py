"""`save` and `record` write files that the formats' own libraries and `diff` read in the order of writing."""

import copy
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch import nn

from stridescope import StridescopeError, compare, record, save
from stridescope_hand_over import ITEM_SIZES


def listed(desktop, path):
    return {each["name"]: each["dtype"] for each in json.loads(desktop.program.run("info", path, "--json"))["tensors"]}


def hooks_of(model):
    return sum(len(module._forward_hooks) for module in model.modules())


def test_safetensors_keeps_names_dtypes_order_and_values(desktop):
    dtypes = [name for name in reversed(ITEM_SIZES) if name != "complex128"]
    tensors = {f'{name}"\n': (torch.arange(6) % 3).to(getattr(torch, name)).reshape(2, 3).T for name in dtypes}
    save("dump.safetensors", tensors, big=np.arange(3, dtype=">i4")[::-1], scalar=np.float64(2), empty=torch.zeros(0))
    assert list(listed(desktop, "dump.safetensors").values()) == [*dtypes, "int32", "float64", "float32"]
    read = {name: tensor.tolist() for name, tensor in load_file("dump.safetensors").items()}
    assert read == {name: each.tolist() for name, each in tensors.items()} | {
        "big": [2, 1, 0],
        "scalar": 2,
        "empty": [],
    }


def test_npz_too(desktop):
    z = np.array([[1j, 2], [3, 4]]).T
    save("dump.npz", z=z, half=torch.tensor([1.5], dtype=torch.bfloat16), path=np.array([True]))
    assert list(listed(desktop, "dump.npz").items()) == [("z", "complex128"), ("half", "bfloat16"), ("path", "bool")]
    with np.load("dump.npz") as archive:
        np.testing.assert_array_equal(archive["z"], z, strict=True)


def test_the_header_grows(desktop):
    save("dump.safetensors", {f"t{k}": np.full(2, k) for k in reversed(range(3000))})
    assert list(listed(desktop, "dump.safetensors"))[:2] == ["t2999", "t2998"]
    assert all(tensor.tolist() == [int(name[1:])] * 2 for name, tensor in load_file("dump.safetensors").items())


@pytest.mark.parametrize("name", ["dump.safetensors", "dump.npz"])
def test_a_failed_save_leaves_the_old_file_and_no_other(desktop, small_disk, name):
    save(name, old=np.zeros(1))
    with pytest.raises(StridescopeError, match="Cannot write to dump.*: File too large"):
        save(name, small=np.zeros(1), large=np.zeros(100_000))
    assert list(listed(desktop, name)) == ["old"]
    assert [path.name for path in Path().iterdir()] == [name]


@pytest.mark.parametrize(
    ("path", "tensors", "reason"),
    [
        ("x.pt", {"x": [1]}, "must end in .safetensors or .npz"),
        ("x.npz", np.zeros(2), "A tensor needs a name"),
        ("x.npz", {}, "There is no tensor"),
        ("x.npz", {"a.b": [1], "a": {"b": [2]}}, "Two tensors are called 'a.b'"),
        ("x.safetensors", {"z": [1j]}, "cannot hold 'z', of dtype complex128: use .npz"),
        ("nowhere/x.npz", {"x": [1]}, "No such file or directory"),
    ],
)
def test_save_refuses(desktop, path, tensors, reason):
    with pytest.raises(StridescopeError, match=reason):
        save(path, tensors)
    assert not list(Path().iterdir())


class Awkward(nn.Module):
    """Runs its parts out of their order, one twice, and changes an output in place."""

    def __init__(self):
        super().__init__()
        self.act = nn.ReLU(inplace=True)
        self.memory = nn.LSTM(4, 4)
        self.project = nn.Linear(4, 4)

    def forward(self, x):
        return self.act(self.project(self.memory(self.act(self.project(x)))[0]))


@pytest.mark.parametrize("path", ["run.safetensors", "run.npz"])
def test_record_follows_the_order_of_execution(desktop, path):
    torch.manual_seed(0)
    model, x = Awkward(), torch.randn(3, 4)
    with record(model, path):
        model(x)
    assert hooks_of(model) == 0
    states = ["memory[0]", "memory[1][0]", "memory[1][1]"]
    assert list(listed(desktop, path)) == ["project", "act", *states, "project#2", "act#2"]
    assert model.project(x).min() < 0
    assert compare(path, {"project": model.project(x), "act#2": model(x)})["project"].identical


@pytest.mark.parametrize("only", ["pro*", ["project", "other"], lambda name: "j" in name])
def test_record_filters_by_name(desktop, only):
    with record(model := Awkward(), "run.safetensors", only):
        model(torch.zeros(1, 4))
    assert list(listed(desktop, "run.safetensors")) == ["project", "project#2"]


def test_record_refuses_before_it_touches_the_file(desktop):
    Path("run.npz").write_text("old")
    with pytest.raises(StridescopeError, match="matches no submodule"), record(Awkward(), "run.npz", "nothing"):
        pass
    with pytest.raises(StridescopeError, match="takes a torch.nn.Module, not a dict"), record({}, "run.npz"):
        pass
    assert Path("run.npz").read_text() == "old"


def test_a_copy_that_is_made_meanwhile_records_nothing_afterwards(desktop):
    with pytest.warns(UserWarning, match="No submodule ran"), record(model := Awkward(), "run.safetensors"):
        twin = copy.deepcopy(model)
    twin(torch.zeros(1, 4))
    assert not load_file("run.safetensors")


@pytest.mark.parametrize("path", ["run.safetensors", "run.npz"])
def test_an_exception_leaves_a_readable_file_and_no_hook(desktop, path):
    model = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(2, 2))
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"), record(model, path):
        model(torch.zeros(1, 2))
    assert (list(listed(desktop, path)), hooks_of(model)) == (["0", "1"], 0)


def test_a_full_disk_keeps_the_outputs_before_it(desktop, small_disk):
    model = nn.Sequential(nn.Tanh(), nn.Upsample(100_000))
    with pytest.raises(StridescopeError, match="File too large"), record(model, "run.safetensors"):
        model(torch.zeros(1, 1, 2))
    assert list(load_file("run.safetensors")) == ["0"]


@pytest.mark.parametrize("is_padded", [False, True])
@pytest.mark.parametrize(
    ("weight", "module"),
    [("layers.1.linear2.weight", "layers.1.linear2"), ("layers.2.self_attn.in_proj_weight", "layers.2.self_attn")],
)
def test_a_bfloat16_encoder_passes_until_one_row_is_spoiled(desktop, weight, module, is_padded):
    torch.manual_seed(0)
    model = nn.TransformerEncoder(nn.TransformerEncoderLayer(64, 4, 128, batch_first=True), 4).eval()
    port, x = copy.deepcopy(model).bfloat16(), torch.randn(2, 10, 64)
    padding = torch.arange(10) >= torch.tensor([[10], [7]]) if is_padded else None

    def first_fault():
        with torch.no_grad(), record(model, "a.safetensors"), record(port, "b.safetensors"):
            model(x, src_key_padding_mask=padding)
            port(x.bfloat16(), src_key_padding_mask=padding)
        return compare("a.safetensors", "b.safetensors", drift=True).drift.first

    assert first_fault() is None
    port.get_parameter(weight).data[-1].neg_()
    assert first_fault() == module
