"""The gdb command, in a real gdb, on a compiled program and on its core file."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

SCRIPT = Path(__file__).parents[2] / "app/gdb/stridescope.py"

COUNT = np.arange(24, dtype="f4")
BY_COLUMNS = np.arange(12.0).reshape(4, 3).T

# Each expression, with the same view in NumPy and its offset.
VIEWS = {
    "t.plain": (COUNT[:6].reshape(2, 3), 0),
    "&t.plain": (COUNT[:6].reshape(2, 3), 0),
    "t.nested": (np.arange(4, dtype="u1").reshape(2, 2), 0),
    "t.complex": (COUNT[:4].view("c8"), 0),
    "t.vector": (COUNT, 0),
    "t.pairs": (np.arange(4, dtype="i2").reshape(2, 2), 0),
    "t.large": (np.zeros((200, 200), "f4"), 0),
    "t.empty": (np.zeros(1)[:0], 0),
    "*t.pointer@3": (COUNT[:3], 0),
    "--shape t.rows,3 t.pointer + 1": (COUNT[1:13].reshape(4, 3), 0),
    "--shape=2,3 --strides '-1, 2' t.pointer + 1": (COUNT[:6].reshape(3, 2).T[::-1], 1),
    "--shape 3,2 --strides 1,3 t.vector": (COUNT[:6].reshape(2, 3).T, 0),
    "t.byColumns": (BY_COLUMNS, 0),
    "t.byRows": (np.arange(6, dtype="i4").reshape(2, 3), 0),
    "t.halves": (np.arange(2, dtype="f2").reshape(1, 2).T, 0),
    "t.map": (COUNT[:8].reshape(2, 4), 0),
    "t.gaps": (COUNT[:21].reshape(3, 7).T[:4:2], 0),
    "t.thirds": (COUNT[:9].reshape(1, 9).T[::3], 0),
    "t.broadcast": (np.broadcast_to(COUNT[:2, None], (2, 3)), 0),
    "t.points": (COUNT[:6].reshape(2, 3), 0),
    "t.block": (BY_COLUMNS[1:, 1:], 4),
    "t.row": (BY_COLUMNS[2:], 2),
    "t.segment": (BY_COLUMNS[2:, 1:3], 5),
    "t.transposed": (BY_COLUMNS.T, 0),
    "t.ref": (BY_COLUMNS[1:, 1:], 0),
    "t.image": (COUNT.reshape(2, 4, 3), 0),
    "t.region": (COUNT.reshape(2, 4, 3)[:, 1:3], 3),
    "&t.source": (COUNT.reshape(6, 4), 0),
    "t.permuted": (COUNT.reshape(6, 4)[2:4].T, 8),
}

REFUSALS = {
    "--shape 2 t.null": "'t.null' is a null pointer.",
    "--shape 2 (float*)8": "The data of '(float*)8' cannot be read at address 0x8.",
    "--shape 1000000000000 t.pointer": "The data of 't.pointer' cannot be read at address",
    "(ggml_tensor*)8": "'(ggml_tensor*)8' lies in memory that cannot be read",
    "t.pointer": "'t.pointer' is a pointer: give its extents",
    "--shape 5,5 t.vector": "The shape (5, 5) leads out of the 96 bytes of 't.vector'.",
    "--strides 1,2 t.vector": "must have as many entries",
    "t.bits": "packs its cells into bits",
    "t.ragged": "is not a number or an array of numbers",
    "t.quantised": "has the type Q4_0",
    "--shape 'stop(t)' t.pointer": "may-call-functions is off",
    "nothing": 'No symbol "nothing"',
    "--colour t.plain": "Unrecognized arguments: --colour",
    "--save x.doc t.plain": "must end in",
    "--watch t.plain": "There is no display, so --watch needs --save.",
    "": "An expression is missing.",
}


def gdb(*arguments, commands):
    flags = [f"--eval-command={command}" for command in (f"source {SCRIPT}", *commands)]
    command = ["gdb", "--batch", "--nx", "-iex", "python import sys; sys.dont_write_bytecode = True"]
    done = subprocess.run([*command, *flags, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=200)
    return done.stdout.decode()


@pytest.fixture(scope="module")
def debugged(tmp_path_factory):
    program = tmp_path_factory.mktemp("gdb") / "debugged"
    includes = ["-I/usr/include/eigen3", "-I/usr/include/opencv4"]
    source = Path(__file__).with_name("debugged.cpp")
    subprocess.run(["g++", "-std=c++17", "-g", *includes, source, "-lopencv_core", "-o", program], check=True)
    return program


def test_each_container_has_its_real_layout_in_a_core_file(desktop, debugged):
    gdb(debugged, commands=["break stop", "run", "generate-core-file core"])
    output = gdb(
        debugged, "core", commands=[f"stridescope --save {k}.stridepack {each}" for k, each in enumerate(VIEWS)]
    )
    for k, (expression, (view, offset)) in enumerate(VIEWS.items()):
        assert Path(f"{k}.stridepack").exists(), f"{expression}\n{output}"
        [entry], [values] = (each.values() for each in desktop.open_pack(k))
        np.testing.assert_array_equal(values, view, expression, strict=True)
        assert (entry["strides"], entry["offset"]) == ([s // view.itemsize for s in view.strides], offset), expression


def test_bad_input_gets_one_sentence(desktop, debugged):
    commands = [command for each in REFUSALS for command in ("echo NEXT\\n", f"stridescope {each}")]
    answers = gdb(debugged, commands=["break stop", "run", *commands]).split("NEXT\n")[1:]
    for (expression, reason), answer in zip(REFUSALS.items(), answers, strict=True):
        assert reason in answer, expression
        assert answer.count("\n") == 1, answer
    assert not list(Path().iterdir())


def test_a_variable_that_was_optimised_out(desktop):
    Path("gone.c").write_text("int main(int n, char** v) { float* p = (float*)v[n]; float a[2] = {n, *p}; return 0; }")
    subprocess.run(["gcc", "-g", "-O2", "gone.c", "-o", "gone"], check=True)
    output = gdb("gone", commands=["break main", "run", "stridescope a"])
    assert output.endswith("'a' is not in memory: it was optimised out, or is a computed value.\n")


def test_save_takes_its_format_from_the_extension(desktop, debugged):
    commands = ["break stop", "run", 'stridescope --save "a block.npy" t.block', "stridescope t.map"]
    assert gdb(debugged, commands=commands).endswith("open it with: stridescope t_map.stridepack\n")
    np.testing.assert_array_equal(np.load("a block.npy"), BY_COLUMNS[1:, 1:], strict=True)


def test_a_watched_expression_is_sent_at_each_stop(display, debugged):
    watch = ["stridescope --watch t.plain", "continue", "stridescope --unwatch", "continue", "stridescope t.rows"]
    gdb(debugged, commands=["break stop", "run", *watch])
    _, values = display.program.evaluate(display.session_of(2)["lines"], ["t_plain"])
    assert values["t_plain"].tolist() == [[0, 1, 2], [3, 100, 5]]


def test_a_watch_passes_over_another_variable_of_its_name(desktop, debugged):
    commands = ["break stop", "break stopWithAnother", "run", "stridescope --watch --save x.npy t.plain"]
    assert "stopWithAnother (t=" in gdb(debugged, commands=[*commands, *["continue"] * 3])
    assert np.load("x.npy")[1, 1] == 200


def test_expressions_that_differ_only_in_signs_get_two_lines(display, debugged):
    gdb(debugged, commands=["break stop", "run", "stridescope t.plain[1-1]", "stridescope t.plain[1*1]"])
    _, values = display.program.evaluate(display.session_of(2)["lines"], ["t_plain_1_1", "t_plain_1_1_2"])
    assert [each.tolist() for each in values.values()] == [[0, 1, 2], [3, 4, 5]]
