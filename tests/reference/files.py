"""Asks the program about a file of tensors."""

import json
import subprocess

import numpy as np

from exported import LIBRARIES, as_array, declined_lines, execute


def info(program, name, *flags):
    """Returns the exit status of `info`, the members by name, and what it printed on standard error."""
    command = [program.path, "info", name, "--json", *flags]
    done = subprocess.run(command, cwd=program.folder, capture_output=True, text=True, timeout=120)
    members = json.loads(done.stdout or "{}").get("tensors", [])
    return done.returncode, {member["name"]: member for member in members}, done.stderr


def errors_in(members):
    return {name: member["error"]["message"] for name, member in members.items() if "error" in member}


def load_lines(name, members):
    return [f"t{k} = load({json.dumps(name)}, {json.dumps(member)})" for k, member in enumerate(members)]


def assert_same(ours, theirs, label):
    """Compares dtypes, shapes and values, whatever the byte order."""
    assert (ours.dtype.name, ours.shape) == (theirs.dtype.name, theirs.shape), label
    wide = np.float32 if ours.dtype.name.startswith(("bfloat", "float8")) else ours.dtype
    np.testing.assert_array_equal(ours.astype(wide), theirs.astype(wide), label)


def assert_loads(program, name, expected):
    """Checks that each of these members loads with this dtype, shape and values."""
    names = [f"t{k}" for k in range(len(expected))]
    _, values = program.evaluate(load_lines(name, expected), names)
    for variable, (member, array) in zip(names, expected.items(), strict=True):
        assert_same(values[variable], array, member)


def assert_exports(program, name, expected):
    """Checks the same of the exported code, in both libraries."""
    for library in LIBRARIES:
        script = program.export(load_lines(name, expected), library)
        assert not declined_lines(script)
        bound = execute(script)
        for k, (member, array) in enumerate(expected.items()):
            assert_same(as_array(bound[f"t{k}"], library), array, member)


def assert_cuts_are_reported(program, name):
    """Checks that `info` fails and says why, wherever the file is cut."""
    content = (program.folder / name).read_bytes()
    for size in [*range(12, len(content), len(content) // 16), len(content) - 1]:
        (program.folder / f"cut-{name}").write_bytes(content[:size])
        status, members, message = info(program, f"cut-{name}")
        assert status in (1, 2), size
        assert "cut short" in message + str(errors_in(members)), size
