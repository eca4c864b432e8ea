"""`show` keeps values, strides, offsets and sharing, and reaches a real window, a notebook or a pack."""

import base64
import io
import signal
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import scipy.sparse
import torch
from jupyter_client import KernelManager
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from PIL import Image

import stridescope_hand_over
from desktop import until
from stridescope import StridescopeError, compare, show

PACKAGE = str(Path(stridescope_hand_over.__file__).parent)

NUMPY_VIEWS = {
    "transposed": lambda x: x.transpose(2, 0, 1),
    "sliced": lambda x: x[1, ::2, 1:],
    "reversed": lambda x: x[::-1, :, ::-2],
    "broadcast": lambda x: np.broadcast_to(x[1, 1], (5, 4)),
    "windows": lambda x: sliding_window_view(x.ravel()[3:], 4),
    "one cell": lambda x: x[1, 2, 3, ...],
    "other dtype": lambda x: x.view(np.int16)[1],
}
TORCH_VIEWS = {
    "permuted": lambda x: x.permute(2, 0, 1),
    "sliced": lambda x: x[1, ::2, 1:],
    "expanded": lambda x: x[1, :, :1].expand(3, 7),
    "diagonal": lambda x: x.diagonal(1, 1, 2),
    "one cell": lambda x: x[1, 2, 3],
}


@pytest.mark.parametrize("view", NUMPY_VIEWS.values(), ids=NUMPY_VIEWS)
def test_a_numpy_view_keeps_its_layout_and_its_storage(desktop, view):
    x = np.arange(24, dtype="f4").reshape(2, 3, 4)
    t = view(x)
    show(x, t=t)
    entries, values = desktop.open_pack("x")
    assert entries["t"]["strides"] == [stride // t.itemsize for stride in t.strides]
    assert entries["t"]["offset"] == (t.ctypes.data - x.ctypes.data) // t.itemsize
    assert entries["t"]["storage"] == entries["x"]["storage"]
    np.testing.assert_array_equal(values["t"], t, strict=True)


@pytest.mark.parametrize("view", TORCH_VIEWS.values(), ids=TORCH_VIEWS)
def test_a_torch_view_keeps_its_layout_even_alone(desktop, view):
    t = view(torch.arange(24.0, requires_grad=True).reshape(2, 3, 4))
    show(t)
    entries, values = desktop.open_pack("t")
    assert (entries["t"]["strides"], entries["t"]["offset"]) == (list(t.stride()), t.storage_offset())
    np.testing.assert_array_equal(values["t"], t.detach().numpy(), strict=True)


def test_every_dtype_of_both_libraries(desktop):
    tensors = {}
    for name in stridescope_hand_over.ITEM_SIZES:
        tensors[f"torch_{name}"] = torch.tensor([0, 1, 1]).to(getattr(torch, name))
        tensors[f"numpy_{name}"] = np.array([0, 1, 1]).astype(getattr(ml_dtypes, name, name))
    show(**tensors)
    entries, values = desktop.open_pack("torch_bool")
    for name in tensors:
        assert (entries[name]["dtype"], values[name].tolist()) == (name[6:], [0, 1, 1])


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OnlyArray:
    def __array__(self, dtype=None, copy=None):
        return np.arange(3)


def test_other_arrays_and_odd_layouts(desktop):
    z = torch.tensor([1 + 2j, 3 - 4j])
    packed = np.zeros(3, [("flag", "u1"), ("value", "f4")])
    packed["value"] = [1, 2, 3]
    expected = {"big": [0, 1, 2], "dlpack": [[0, 2], [1, 3]], "array": [0, 1, 2], "listed": [[1.5]], "empty": []}
    expected |= {"conjugate": [1 - 2j, 3 + 4j], "z": z.tolist(), "imaginary": [2, -4], "field": [1, 2, 3]}
    with pytest.warns(UserWarning, match="'field' is shown as a copy, since its strides of .5,. bytes"):
        show(
            big=np.arange(3, dtype=">i4"),
            dlpack=OnlyDlpack(np.arange(4).reshape(2, 2).T),
            array=OnlyArray(),
            listed=[[1.5]],
            empty=torch.zeros(0, 3),
            conjugate=z.conj(),
            z=z,
            imaginary=z.numpy().imag,
            field=packed["value"],
        )
    entries, values = desktop.open_pack("big")
    assert {name: value.tolist() for name, value in values.items()} == expected
    assert entries["dlpack"]["strides"] == [1, 2]
    assert entries["imaginary"]["storage"] == entries["z"]["storage"] != entries["conjugate"]["storage"]


def test_a_small_part_of_a_huge_storage_goes_alone(desktop):
    row = np.zeros((1 << 15, 1 << 14), "u1")[1000]
    show(row)
    assert Path("row.stridepack").stat().st_size < 20_000


def test_names_stay_text(desktop):
    names = ["a.b", "a b", 'x"\n= load("secret")', "for", "float32", "load_raw", "2nd", "θ", "", "max", "np"]
    show(**{name: np.full(2, k, "f4") for k, name in enumerate(names)})
    _, values = desktop.open_pack("a_b")
    expected = ["a_b", "a_b_2", "x_load_secret", "for_", "float32_", "load_raw_", "t_2nd", "θ", "shown", "max", "np"]
    assert {name: value[0] for name, value in values.items()} == {name: k for k, name in enumerate(expected)}


def test_without_a_display_it_says_how_to_open_a_new_pack(desktop, capsys):
    weights = {"layer": {"weight": torch.ones(2), "bias": None}}
    show(weights)
    show(weights)
    assert capsys.readouterr().out.endswith("open it with: stridescope weights-2.stridepack\n")
    assert desktop.open_pack("weights")[1]["layer_weight"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: torch.eye(2).to_sparse(), "'x' is sparse"),
        (lambda: scipy.sparse.eye(2), "'x' is sparse"),
        (lambda: torch.empty(2, device="meta"), "'x' is a meta tensor"),
        (lambda: torch.empty(2, dtype=torch.float8_e4m3fnuz), "'x' has the dtype float8_e4m3fnuz"),
        (lambda: np.array([None]), "'x' holds Python objects"),
        (lambda: "text", "'x' holds values of dtype <U4"),
        (lambda: np.ma.array([1]), "'x' is a masked array"),
        (lambda: as_strided(np.zeros(2), (9,), (8,)), "The strides of 'x' lead out of its storage"),
        (lambda: {"deep": {"er": object()}}, "'deep.er' holds Python objects"),
    ],
)
def test_what_cannot_be_shown_gets_one_sentence_and_no_window(display, make, reason):
    with pytest.raises(StridescopeError, match=f"^{reason}[^\n]*\\.$"):
        show(x=make())
    assert not display.window_ids()


def test_a_missing_program_is_named(display, monkeypatch):
    monkeypatch.delenv("STRIDESCOPE_BIN")
    monkeypatch.setenv("PATH", str(display.home))
    with pytest.raises(StridescopeError, match="The program stridescope is not on PATH"):
        show(x=np.zeros(1))


def test_calls_in_quick_succession_reach_one_window_in_order(display):
    x = torch.arange(6).reshape(2, 3)
    show(x, t=x.T)
    assert len(display.data_files()) == 1
    for k in range(5):
        show(y=np.full(2, k))
    show(last=np.zeros(1))
    session = display.session_of(4)
    assert len(display.window_ids()) == 1
    assert session["settings"]["dialect"] == "torch"
    entries, values = display.program.evaluate(session["lines"], ["t", "y"])
    assert (values["t"].tolist(), values["y"].tolist()) == (x.T.tolist(), [4, 4])
    assert entries["t"]["storage"] == entries["x"]["storage"]


@pytest.mark.parametrize("dialect", ["stridescope", "numpy", "torch"])
def test_the_lines_mean_the_same_in_every_dialect_and_export(display, dialect):
    x = np.arange(12, dtype="i4").reshape(3, 4)
    show(x, t=x.T[1:], bits=x.view("u1")[1], back=x[::-1])
    lines = [*display.session_of(4)["lines"], "x[1, 1] = 300"]
    display.program.dialect = dialect
    entries, values = display.program.evaluate(lines, ["t", "bits", "back"])
    exported = {}
    exec(display.program.export(lines, "numpy").read_text(), exported)
    x[1, 1] = 300
    for name, view in {"t": x.T[1:], "bits": x.view("u1")[1], "back": x[::-1]}.items():
        assert values[name].tolist() == exported[name].tolist() == view.tolist()
        assert entries[name]["strides"] == [stride // view.itemsize for stride in view.strides]


def test_a_window_that_was_started_by_hand_is_found(display, monkeypatch):
    with subprocess.Popen([display.program.path.with_name("stridescope"), "-e", "own = 1"]) as window:
        until(lambda: list(display.inboxes.glob("*/socket")))
        monkeypatch.delenv("QT_QPA_PLATFORM")
        show(state=torch.nn.Linear(2, 2).state_dict())
        lines = display.session_of(2)["lines"]
        window.kill()
    assert lines[0] == "own = 1"
    assert lines[1].endswith('.safetensors", "bias")')


def test_a_tensor_that_is_no_variable_is_named_by_its_call(display):
    for k in range(3):
        show(np.full(1, k))
    show(np.full(1, 7))
    lines = display.session_of(2)["lines"]
    _, values = display.program.evaluate(lines, [line.split()[0] for line in lines])
    assert [each.item() for each in values.values()] == [2, 7]


def test_a_window_that_cannot_start_is_reported(display, monkeypatch, capfd):
    monkeypatch.setenv("QT_QPA_PLATFORM", "no such platform")
    show(x=np.zeros(1))
    assert "no such platform" in until(lambda: capfd.readouterr().err)


def test_compare_opens_the_tab(display):
    show(x=np.zeros(1))
    assert not compare(np.eye(2), np.ones((2, 2)), atol=0.5, show=True)
    show(y=np.zeros(1))
    state = display.session(lambda session: "suspect" in session["view"]["views"]["compare"])["view"]["views"]
    assert state["compare"]["atol"] == 0.5


def test_a_window_that_hangs_blocks_nobody_and_one_that_crashed_is_replaced(display):
    show(x=np.zeros(1))
    display.session_of(1)
    display.signal_windows(signal.SIGSTOP)
    show(y=np.zeros(1))
    with pytest.raises(StridescopeError, match="does not answer"):
        show(**{f"x{k}": np.zeros(1) for k in range(3000)})
    assert len(display.data_files()) == 2
    display.signal_windows(signal.SIGKILL)
    until(lambda: not stridescope_hand_over.Window.running())
    show(a=np.zeros(1), b=np.zeros(1), c=np.zeros(1))
    assert display.session_of(3)["lines"][0].startswith("a = ")


def test_the_caller_ends_while_its_window_stays(display):
    code = f"import sys; sys.path.append({PACKAGE!r}); import stridescope; stridescope.show(x=[1])"
    subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, check=True, timeout=60)
    assert display.session_of(1)["settings"]["dialect"] == "numpy"


def test_a_full_disk_leaves_nothing(display, request):
    show(x=np.zeros(1))
    request.getfixturevalue("small_disk")
    with pytest.raises(StridescopeError, match=r"^Cannot write to .*: File too large\.$"):
        show(a=np.zeros(1), b=np.zeros(1), large=np.zeros(100_000))
    assert len(display.data_files()) == 1


def test_a_folder_that_others_can_enter_is_refused(display):
    display.inboxes.mkdir(0o755)
    with pytest.raises(StridescopeError, match="is not a folder that only you can enter"):
        show(x=np.zeros(1))


def test_a_notebook_gets_the_picture_inline(desktop):
    manager = KernelManager(transport="ipc", ip=str(desktop.home / "kernel"))
    manager.start_kernel()
    client = manager.blocking_client()
    client.start_channels()
    outputs = []
    code = f"import sys; sys.dont_write_bytecode = True; sys.path.append({PACKAGE!r})\n"
    code += "from stridescope import show; show(x=[[1, 2], [3, 4]])"
    try:
        client.wait_for_ready(100)
        reply = client.execute_interactive(code, output_hook=outputs.append, timeout=100)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok", reply["content"]
    [shown] = [output["content"]["data"] for output in outputs if output["msg_type"] == "display_data"]
    picture = Image.open(io.BytesIO(base64.b64decode(shown["image/png"])))
    assert len(picture.getcolors(1 << 24)) > 100
    assert not desktop.window_ids()
