"""Compares tensors, dicts of tensors and files, through `stridescope-cli diff`."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from stridescope._arrays import array_of, arrays_in, is_collection, is_torch_tensor, leaves_in, name_of
from stridescope._dumps import write_new_dump
from stridescope._report import Pair, Report, report_of
from stridescope_hand_over import StridescopeError, Window, has_display, run, scratch_folder

_MAX_PAIRS_IN_MESSAGE = 5


def compare(
    a: object,
    b: object,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    drift: bool = False,
    pair: Literal["names", "values"] | None = None,
    rename: Mapping[str, str] | None = None,
    precision: str | None = None,
    show: bool = False,
) -> Report:
    """Holds the suspect `b` against the reference `a`. Each is a tensor, a dict or tuple of tensors, or a path.

    The options are the flags of `diff`. With `show`, the window's Compare tab opens on the two as well.
    """
    renamings = [f"{old}={new}" for old, new in (rename or {}).items()]
    valued = {"rtol": rtol, "atol": atol, "precision": precision}
    flags = _flags_of({**valued, "pair": pair})
    flags += [f"--rename={rule}" for rule in renamings] + (["--drift"] if drift else [])
    if show and not has_display() and not Window.running():
        raise StridescopeError("There is no display to open the Compare tab on.")
    window = Window.running_or_new() if show else None
    with ExitStack() as undo:
        folder = window.folder if window else undo.enter_context(scratch_folder())
        reference, suspect = _file_of("a", a, folder, undo), _file_of("b", b, folder, undo)
        report = _diff(reference, suspect, flags)
        if window:
            sides = {"reference": {"file": str(reference)}, "suspect": {"file": str(suspect)}}
            window.send({"compare": {**sides, **valued, "pairing": pair, "drift": drift, "renamings": renamings}})
            undo.pop_all()
    return report


def assert_close(actual: object, expected: object, *, rtol: float | None = None, atol: float | None = None) -> None:
    """Raises an AssertionError that says what happened to `actual`, unless all cells agree.

    The default tolerances are those of the coarser dtype. Shapes must be equal, and a NaN equals a NaN.
    """
    __tracebackhide__ = True
    with scratch_folder() as folder, ExitStack() as undo:
        files = _file_of("expected", expected, folder, undo), _file_of("actual", actual, folder, undo)
        report = _diff(*files, _flags_of({"rtol": rtol, "atol": atol}))
    only_in = {"expected": report.only_in_a, "actual": report.only_in_b}
    # `diff` pairs two lone tensors whatever their names.
    if is_collection(actual) and is_collection(expected) and len(report.pairs) == 1:
        [pair] = report.pairs
        if pair.name != pair.name_in_b:
            only_in = {"expected": (pair.name,), "actual": (pair.name_in_b,)}
    if report.passed and report.pairs and not any(only_in.values()):
        return
    leaves = leaves_in(actual) if is_collection(actual) else ()
    tensors = {name_of(keys): ("".join(f"[{key!r}]" for key in keys), tensor) for keys, tensor in leaves}
    differing = [pair for pair in report.pairs if not pair.equal]
    paragraphs = []
    for pair in differing[:_MAX_PAIRS_IN_MESSAGE]:
        subscript, tensor = tensors.get(pair.name_in_b, ("", actual))
        heading = f"{pair.name!r}: " if tensors or len(report.pairs) > 1 else ""
        paragraphs.append(heading + _failure_text(pair, f"actual{subscript}", is_torch_tensor(tensor)))
    if len(differing) > _MAX_PAIRS_IN_MESSAGE:
        paragraphs.append(f"{len(differing) - _MAX_PAIRS_IN_MESSAGE} more differ.")
    for side, names in only_in.items():
        paragraphs += [f"Only in {side}: {', '.join(map(repr, names))}"] if names else []
    raise AssertionError("\n".join(paragraphs) or "There is no tensor to compare.")


def _file_of(name: str, side: object, folder: Path, undo: ExitStack) -> Path:
    if isinstance(side, str | os.PathLike):
        return Path(side).absolute()
    return write_new_dump(
        folder, name, arrays_in(side) if is_collection(side) else [(name, array_of(name, side))], undo
    )


def _flags_of(values: Mapping[str, object]) -> list[str]:
    return [f"--{flag}={value}" for flag, value in values.items() if value is not None]


def _diff(reference: Path, suspect: Path, flags: list[str]) -> Report:
    done = run("stridescope-cli", "diff", reference, suspect, "--json", *flags, statuses=(0, 1))
    return report_of(json.loads(done.stdout), passed=done.returncode == 0)


def _failure_text(pair: Pair, actual: str, is_torch: bool) -> str:
    def over_actual(code: str) -> str:
        return re.sub(r"\bb\b", lambda _: actual, code)

    finding = re.sub(r"\b[Tt]he reference\b", "expected", re.sub(r"\b[Tt]he suspect\b", "actual", pair.finding))
    rows = [finding]
    if pair.fixes:
        rows.append(f"Fix: {over_actual(pair.fixes[0].pytorch if is_torch else pair.fixes[0].numpy)}")
    elif pair.explanations:
        rows.append(f"In a worksheet: {over_actual(pair.explanations[0].expression)}")
    if pair.worst is not None:
        rows.append(
            f"Cells that differ, with rtol {pair.rtol:g} and atol {pair.atol:g}: {pair.mismatches:,}. "
            f"The worst is {pair.worst}, where actual has {pair.worst_b} and expected {pair.worst_a}."
        )
    elif pair.shapes:
        rows.append(f"actual has the shape {pair.shapes[1]}, and expected {pair.shapes[0]}.")
    return "\n".join(rows)
