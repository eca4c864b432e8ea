"""Random calls of every function: they mean what they mean in the library, and so does their exported code."""

import functools
import json
import re

import pytest

from calls.cases import draw_cases, owner_of
from calls.outcome import Outcome, execute_cases
from calls.templates import TOPICS
from exported import LIBRARIES, declined_lines
from program import Program

MOST_REFUSED = 0.04
MOST_DECLINED = {"numpy": 0.01, "torch": 0.25}

# No library has these. The random worksheets and the examples test them.
OWN_FUNCTIONS = {"load", "load_raw", "bands", "gather", "with_workers", "name_axes"}


@pytest.fixture(scope="module")
def prepared(pytestconfig, tmp_path_factory):
    """Gives the program and its outcome for the cases of a topic and a library, in a dialect."""
    options = pytestconfig.option
    cases = functools.cache(lambda topic, library: draw_cases(topic, library, options.seed, options.draws))

    @functools.cache
    def prepare(topic, library, dialect):
        program = Program(options.cli, tmp_path_factory.mktemp("calls"), dialect, lines_may_fail=True)
        return program, Outcome(program, cases(topic, library))

    return prepare


def assert_none(problems):
    if problems:
        pytest.fail(f"{len(problems)} cases:\n" + "\n".join(problems), pytrace=False)


def assert_few(reasons, cases, share):
    if len(reasons) > share * len(cases):
        assert_none([f"{reason}\n    {cases[prefix]}" for prefix, reason in reasons.items()])


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("topic", TOPICS)
def test_same_as_library(prepared, topic, library):
    _, outcome = prepared(topic, library, library)

    def check(case):
        for name, value in case.values.items():
            outcome.assert_value(name, value)
        outcome.assert_memory(case)

    assert_none(outcome.differences(check))


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("topic", TOPICS)
def test_few_refusals(prepared, topic, library):
    _, outcome = prepared(topic, library, library)
    assert_few(outcome.refusals, outcome.cases, MOST_REFUSED)


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("topic", TOPICS)
def test_default_dialect_notes_each_difference(prepared, topic, library):
    """A case whose values, dtype, shape, strides or sharing are not the library's has a note."""
    _, outcome = prepared(topic, library, "stridescope")

    def check(case):
        if not outcome.is_noted(case):
            for name, value in case.values.items():
                outcome.assert_value(name, value)
            outcome.assert_memory(case)

    assert_none(outcome.differences(check, prepared(topic, library, library)[1].refusals))


@pytest.mark.parametrize("library", LIBRARIES)
def test_what_the_library_rejects(prepared, library):
    """None of it crashes. A little is answered, such as an einsum of bools, for which PyTorch lacks a kernel."""
    drawn = refused = 0
    for topic in TOPICS:
        program, outcome = prepared(topic, library, library)
        rejected = [case.rejected for case in outcome.cases.values() if case.rejected]
        program.describe([line for lines in rejected for line in lines])
        drawn += len(rejected)
        refused += len(set(map(owner_of, program.failures)))
    assert refused > 0.94 * drawn


def test_every_function_has_a_case(prepared, program):
    outcomes = [prepared(topic, library, library)[1] for topic in TOPICS for library in LIBRARIES]
    cases = [case for each in outcomes for prefix, case in each.cases.items() if prefix not in each.refusals]
    dotted = set(re.findall(r"[A-Za-z_][\w.]*", "\n".join(map(str, cases))))
    words = {name.rpartition(".")[2] for name in dotted}

    def is_called(signature):
        name = signature.partition("(")[0]
        is_method = name.startswith(("x.", "Tensor.", "ndarray.", "Generator.", "torch.")) or "." not in name
        return name.rpartition(".")[2] in words if is_method else name in dotted

    functions = json.loads(program.run("functions", "--json"))["functions"]
    assert {each["name"] for each in functions if not any(map(is_called, each["signatures"]))} <= OWN_FUNCTIONS


@pytest.mark.parametrize("target", LIBRARIES)
@pytest.mark.parametrize("is_default", [False, True], ids=["own_dialect", "default_dialect"])
@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("topic", TOPICS)
def test_exported_calls(prepared, topic, library, is_default, target):
    program, outcome = prepared(topic, library, "stridescope" if is_default else library)
    script = program.export(outcome.lines, target)
    declined = {owner_of(line): reason for line, reason in reversed(declined_lines(script).items())}
    names, errors = execute_cases(script)

    def check(case):
        prefix = owner_of(case.lines[-1])
        assert prefix not in errors, errors[prefix]
        for name in case.values:
            outcome.assert_value(name, names[name])

    assert_none(outcome.differences(check, declined))
    assert_few(declined, outcome.cases, MOST_DECLINED[target])
