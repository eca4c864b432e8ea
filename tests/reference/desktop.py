"""The user's desktop, in a scratch folder: real windows, and the packs that `show` leaves without one."""

import json
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import numpy as np


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return found


class Desktop:
    """A window is watched through the copy that it keeps of its unsaved work."""

    def __init__(self, program, home):
        self.program = program
        self.home = home
        self.inboxes = home / f"stridescope-{os.getuid()}"

    def window_ids(self):
        """The processes of the window program that were started with this home."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                is_window = (process / "exe").resolve() == self.program.path.with_name("stridescope")
                if is_window and f"TMPDIR={self.home}\0".encode() in (process / "environ").read_bytes():
                    found.append(int(process.name))
        return found

    def signal_windows(self, number):
        for process in self.window_ids():
            os.kill(process, number)
        if number == signal.SIGKILL:
            until(lambda: not self.window_ids())

    def session(self, condition):
        """Waits for a window whose session meets the condition, and returns that session."""

        def matching():
            copies = [path.read_text().partition("\n")[2] for path in self.home.glob("stridescope/unsaved/*.unsaved")]
            return next((session for session in map(json.loads, copies) if condition(session)), None)

        return until(matching)

    def session_of(self, count):
        return self.session(lambda session: len(session["lines"]) == count)

    def data_files(self):
        return sorted(self.inboxes.glob("*/*.bin"))

    def open_pack(self, name):
        """Returns the JSON entry and the values of each tensor of a pack, by name."""
        entries = json.loads(self.program.run("eval", f"{name}.stridepack", "--json"))["lines"]
        entries = {entry["name"]: entry for entry in entries}
        self.program.run("eval", f"{name}.stridepack", *(f"--save={each}=values.npz" for each in entries))
        with np.load(self.program.folder / "values.npz") as archive:
            return entries, dict(archive)
