"""Lines that release 0.1 answered wrongly. They give the library's answer in every dialect."""

import numpy as np
import pytest

from calls.cases import Case, run
from calls.outcome import Outcome
from program import Program

MATRIX = "n0_x = torch.arange(6).reshape(2, 3)"
LINES = [
    (MATRIX, "n0_x.where(n0_x > 2, -1)"),
    (MATRIX, "n0_x.select(0, 1)"),
    (MATRIX, "torch.select(n0_x, 1, 2)"),
    (MATRIX, "torch.equal(n0_x, n0_x)"),
    ("n0_x = np.arange(6).reshape(2, 3)", "np.size(n0_x)"),
    ("n0_x = torch.arange(9).float().reshape(1, 1, 3, 3)", "F.unfold(n0_x, 2, 1, 1)"),
    (
        "from numpy.lib.stride_tricks import as_strided",
        "n0_x = np.arange(6)",
        "as_strided(n0_x, (4, 3), n0_x.strides * 2)",
    ),
    ("int(3e9)",),
    ("float(0.1)",),
    (MATRIX, "n0_x[:, :int(2.5)]"),
    (MATRIX, "n0_x[:, :math.floor(2.5)]"),
    ("np.zeros(2, dtype=np.float64) - [0.1, 0.2]",),
]


@pytest.mark.parametrize("dialect", ["stridescope", "numpy", "torch"])
@pytest.mark.parametrize("text", LINES, ids=lambda text: text[-1].replace("n0_", ""))
def test_correction(pytestconfig, tmp_path, text, dialect):
    lines = ["n0_first = np.arange(1)", *text[:-1], f"n0_r = {text[-1]}"]
    case = Case(lines, run(lines, "n0_"), has_free_strides=False)

    outcome = Outcome(Program(pytestconfig.option.cli, tmp_path, dialect), {"n0_": case})

    outcome.assert_value("n0_r", case.values["n0_r"])
    outcome.assert_memory(case)


def test_imag_of_real_numbers_is_refused_as_in_pytorch(program):
    program = Program(program.path, program.folder, "torch", lines_may_fail=True)
    program.describe(["x = torch.ones(2)", "x.imag"])
    assert program.failures["x.imag"]["kind"] == "TypeMismatch"


@pytest.mark.parametrize(
    "text",
    [
        "np.round(1e-5, 2)",
        "np.round([x[0], x[1]], 1)",
        "np.rint([x[0], x[1]])",
        "np.round([1] * 400 + [1.26], 1)",
        "np.reciprocal(1e-7)",
        "np.random.normal([0, 10], [0, 0])",
        "np.random.uniform([1, 11], [1, 11])",
        "np.random.randint([0, 5], [1, 6])",
    ],
)
def test_lists_and_plain_numbers_are_taken_as_numpy_takes_them(program, text):
    lines = ["x = np.array([1.26, 2.51])", f"r = np.array({text})"]
    _, values = Program(program.path, program.folder, "numpy").evaluate(lines, ["r"])
    np.testing.assert_array_equal(values["r"], run(lines, "r")["r"], strict=True)


def test_randint_draws_for_each_bound_and_refuses_an_empty_range(program):
    program = Program(program.path, program.folder, "numpy", lines_may_fail=True)
    _, values = program.evaluate(["r = np.random.randint(0, np.full(50, 100))", "np.random.randint(5, 2)"], ["r"])
    assert len(set(values["r"])) > 10
    assert program.failures["np.random.randint(5, 2)"]["kind"] == "InvalidArgument"


def test_an_option_does_not_make_lists_join(program):
    _, values = program.evaluate(["r = torch.add([1, 2], [3, 4], alpha=2)"], ["r"])
    assert values["r"].tolist() == [7, 10]
