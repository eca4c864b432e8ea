"""Hands tensors to Stridescope's two programs.

The Python package and the gdb command share this module, so it uses only the standard library.
"""

import atexit
import fcntl
import itertools
import json
import keyword
import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

ITEM_SIZES = {
    **dict.fromkeys(["bool", "int8", "uint8", "float8_e4m3fn", "float8_e5m2"], 1),
    **dict.fromkeys(["int16", "uint16", "float16", "bfloat16"], 2),
    **dict.fromkeys(["int32", "uint32", "float32"], 4),
    **dict.fromkeys(["int64", "uint64", "float64", "complex64"], 8),
    "complex128": 16,
}

# What a worksheet does not take in a name.
_NOT_IN_NAMES = re.compile("[^0-9A-Z_a-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u1fff\u3040-\ud7a3]+")
_MAX_NAME_LETTERS = 48
_MAX_WAITING_MESSAGES = 1024
_SECONDS_TO_SEND = 0.5


class StridescopeError(Exception):
    """Says in one sentence why a tensor cannot be shown, saved or compared."""


@dataclass(frozen=True)
class View:
    """A tensor in a storage. The strides count elements, and the offset bytes."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    is_big_endian: bool = False
    remark: str = ""


@dataclass(frozen=True)
class Storage:
    """Bytes that are read once, piece by piece, and the tensors that lie in them."""

    pieces: Iterable[memoryview]
    views: Sequence[View]


def byte_span(shape: Sequence[int], byte_strides: Sequence[int], item_size: int) -> tuple[int, int]:
    """Returns where a layout's bytes begin and end, counted from its first cell."""
    if 0 in shape:
        return 0, 0
    reaches = [(extent - 1) * stride for extent, stride in zip(shape, byte_strides, strict=True)]
    return sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches) + item_size


def is_worth_sending(storage_bytes: int, reached_bytes: int) -> bool:
    """Whether a whole storage goes along with the part that its tensors reach, so that their offsets are kept."""
    return storage_bytes <= max(256 << 20, 4 * reached_bytes)


def identifier_of(name: str) -> str:
    """Returns a name for a worksheet line. It hides nothing that such a line needs."""
    word = _NOT_IN_NAMES.sub("_", name)
    word = (word if word == name else word.strip("_"))[-_MAX_NAME_LETTERS:] or "shown"
    if word[0] in "0123456789":
        return f"t_{word}"
    return f"{word}_" if keyword.iskeyword(word) or word in ITEM_SIZES or word in ("load", "load_raw") else word


def unused_name(stem: str, taken: Iterable[str], separator: str = "") -> str:
    """Returns the first of stem, stem2, stem3, ... that is not taken."""
    numbered = (f"{stem}{separator}{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem], numbered) if name not in taken)


def find_program(name: str) -> str | None:
    return shutil.which(name, path=os.environ.get("STRIDESCOPE_BIN") or None)


def program(name: str) -> str:
    if found := find_program(name):
        return found
    if folder := os.environ.get("STRIDESCOPE_BIN"):
        raise StridescopeError(f"The program {name} is not in {folder}, which STRIDESCOPE_BIN names.")
    raise StridescopeError(f"The program {name} is not on PATH: install it, or set STRIDESCOPE_BIN to its folder.")


def run(name: str, *arguments: str | Path, statuses: Sequence[int] = (0,)) -> subprocess.CompletedProcess[str]:
    """Runs one of the two programs to its end, and raises its message for any other exit status."""
    done = subprocess.run(
        [program(name), *arguments], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode not in statuses:
        raise StridescopeError((done.stderr or done.stdout).strip() or f"{name} ended with status {done.returncode}.")
    return done


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Turns an error of the system, such as a full disk, into one sentence."""
    try:
        yield
    except OSError as error:
        raise StridescopeError(f"Cannot write to {place}: {error.strerror or error}.") from None


def new_file(folder: Path, name: str, extension: str, undo: ExitStack) -> Path:
    """Makes an empty file `NAME-RANDOM.EXTENSION`, which `undo` removes."""
    with writing_to(folder):
        descriptor, path = tempfile.mkstemp(extension, f"{identifier_of(name)}-", folder)
    os.close(descriptor)
    undo.callback(Path(path).unlink, missing_ok=True)
    return Path(path)


def identifiers_of(names: Iterable[str]) -> dict[str, str]:
    """Gives each name an identifier of its own."""
    found: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        found[name] = unused_name(identifier_of(name), taken, "_")
        taken.add(found[name])
    return found


def write_storages(
    folder: Path, storages: Sequence[Storage], identifiers: Mapping[str, str], undo: ExitStack
) -> list[str]:
    """Writes each storage to a file, which `undo` removes. Returns the views' lines, in the order of `identifiers`."""
    lines = {}
    for storage in storages:
        path = new_file(folder, storage.views[0].name, ".bin", undo)
        # Truncating the new file would make ext4 flush it when it is closed, which doubles the time.
        with writing_to(folder), path.open("ab") as file:
            file.writelines(storage.pieces)
        lines.update({view.name: _line_of(identifiers[view.name], path, view) for view in storage.views})
    return [lines[name] for name in identifiers]


def _line_of(identifier: str, path: Path, view: View) -> str:
    arguments = [json.dumps(str(path), ensure_ascii=False), view.dtype, str(view.shape), f"strides={view.strides}"]
    arguments += [f"offset={view.offset}"] if view.offset else []
    arguments += ['byteorder="big"'] if view.is_big_endian else []
    remarks = [*([repr(view.name)] if view.name != identifier else []), *([view.remark] if view.remark else [])]
    return f"{identifier} = load_raw({', '.join(arguments)})" + (f"  # {': '.join(remarks)}" if remarks else "")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder for data that is gone when the call returns."""
    with writing_to(Path(tempfile.gettempdir())):
        made = tempfile.TemporaryDirectory(prefix="stridescope-")
    with made as folder:
        yield Path(folder)


def write_worksheet(folder: Path, lines: Iterable[str]) -> Path:
    path = folder / "worksheet.py"
    with writing_to(folder):
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", errors="surrogateescape")
    return path


def save_new_pack(worksheet: Path, name: str, dialect: str) -> str:
    """Saves a worksheet with its data in the working directory, under a free name. Returns how to open it."""
    stem = unused_name(identifier_of(name), {path.stem for path in Path().glob("*.stridepack")}, "-")
    pack = Path(f"{stem}.stridepack").absolute()
    run("stridescope-cli", "eval", worksheet, f"--dialect={dialect}", f"--save-session={pack}")
    return f"Saved {pack}. On a machine with a display, open it with: stridescope {pack.name}"


def has_display() -> bool:
    return any(os.environ.get(variable) for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


@dataclass(frozen=True)
class Window:
    """A running window, known by its private folder. The window removes that folder when it closes."""

    folder: Path

    @staticmethod
    def running() -> "Window | None":
        """Returns the window that was used last."""
        sockets = []
        for path in _private_root().glob("*/socket"):
            try:
                sockets.append((path.stat().st_mtime_ns, path))
            except FileNotFoundError:
                continue
        return next((Window(path.parent) for _, path in sorted(sockets, reverse=True) if _is_listening(path)), None)

    @staticmethod
    def running_or_new() -> "Window":
        """Returns at once: a new window inherits its socket, so messages wait there until it is up."""
        root = _private_root()
        with writing_to(root), (root / "lock").open("w") as lock:
            # Several processes of one job may call at the same moment.
            fcntl.flock(lock, fcntl.LOCK_EX)
            return Window.running() or _start_window(root)

    def send(self, message: Mapping[str, object]) -> None:
        """Leaves a message for the window, and waits for no answer."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_SECONDS_TO_SEND)
            try:
                connection.connect(str(self.folder / "socket"))
                connection.sendall(json.dumps(message).encode())
            except OSError:
                raise StridescopeError("The Stridescope window does not answer, so nothing was sent.") from None


def _private_root() -> Path:
    root = Path(os.environ.get("TMPDIR") or "/tmp").resolve() / f"stridescope-{os.getuid()}"
    with writing_to(root.parent):
        root.mkdir(0o700, exist_ok=True)
        status = root.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise StridescopeError(f"{root} is not a folder that only you can enter: remove it, or set TMPDIR.")
    return root


def _is_listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(path))
        except OSError as error:
            # A window whose queue is full hangs, but it is there.
            return isinstance(error, BlockingIOError)
    return True


def _start_window(root: Path) -> Window:
    command = [program("stridescope"), "--inherit-socket"]
    with ExitStack() as undo, socket.socket(socket.AF_UNIX) as listener:
        folder = Path(tempfile.mkdtemp(prefix="", dir=root))
        undo.callback(shutil.rmtree, folder)
        listener.bind(str(folder / "socket"))
        listener.listen(_MAX_WAITING_MESSAGES)
        # It holds none of the caller's pipes, and outlives the caller's terminal.
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(command, stdin=listener.fileno(), stdout=log, stderr=log, start_new_session=True)
        undo.pop_all()
    watcher = threading.Thread(target=_report_failure, args=(process, folder / "log"), daemon=True)
    watcher.start()
    # A script that ends right after the call still hears of a window that cannot start.
    deadline = time.monotonic() + 1
    atexit.register(lambda: watcher.join(deadline - time.monotonic()))
    return Window(folder)


def _report_failure(process: subprocess.Popen[bytes], log: Path) -> None:
    """Qt aborts if the display does not answer, as after an SSH connection has ended."""
    if process.wait() > 0 or process.returncode == -signal.SIGABRT:
        with suppress(OSError):
            cause = log.read_bytes().partition(b"\n")[0]
            os.write(2, b"The Stridescope window failed; with DISPLAY unset, a pack is saved instead: %s\n" % cause)
