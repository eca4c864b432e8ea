"""Runs stridescope-cli."""

import json
import subprocess

import numpy as np


class Program:
    """stridescope-cli, with a folder for its inputs and outputs."""

    def __init__(self, path, folder, dialect="stridescope", lines_may_fail=False):
        self.dialect = dialect
        self.lines_may_fail = lines_may_fail
        self.failures = {}  # the errors of the last evaluation, by line
        self.noted = []  # its lines that say how a library would answer differently
        self.path = path
        self.folder = folder

    def run(self, *arguments):
        """Returns the output of a command, which must succeed but for the lines that may fail."""
        done = subprocess.run([self.path, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=120)
        if done.returncode not in (0, int(self.lines_may_fail)):
            raise ChildProcessError(f"exit status {done.returncode}\n{done.stderr}\n{done.stdout[-4000:]}")
        return done.stdout

    def run_on(self, lines, command, *flags):
        """Returns the output of a command that reads these lines as its worksheet."""
        (self.folder / "worksheet.py").write_text("".join(line + "\n" for line in lines))
        return self.run(command, "worksheet.py", f"--dialect={self.dialect}", *flags)

    def describe(self, lines, *flags):
        """Evaluates the lines, and returns the JSON entry of each name."""
        entries = json.loads(self.run_on(lines, "eval", "--json", *flags))["lines"]
        self.failures = {lines[entry["line"] - 1]: entry["error"] for entry in entries if "error" in entry}
        self.noted = [lines[entry["line"] - 1] for entry in entries if "differences" in entry]
        return {entry["name"]: entry for entry in entries if entry["name"]}

    def evaluate(self, lines, names, workers=2):
        """Evaluates the lines, and returns the JSON entries and the final values of the named tensors."""
        saves = [f"--save={name}=results.npz" for name in names]
        entries = self.describe(lines, f"--workers={workers}", *saves)
        with np.load(self.folder / "results.npz") as archive:
            # NumPy's formats lack bfloat16 and float8, which are saved as float32.
            values = {
                name: archive[name].astype(entries[name]["dtype"]) for name in archive if "dtype" in entries[name]
            }
        (self.folder / "results.npz").unlink()
        return entries, values

    def trace(self, lines, name, first, count):
        """Returns the JSON of some steps of the operation that made `name`."""
        return json.loads(
            self.run_on(lines, "trace", f"--name={name}", f"--from={first}", f"--count={count}", "--json")
        )

    def export(self, lines, library):
        """Writes the lines as a script for "numpy" or "torch", and returns its path."""
        script = self.folder / f"for_{library}.py"
        self.run_on(lines, "code", f"--for={library}", f"--output={script.name}")
        return script
