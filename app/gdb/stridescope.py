"""The gdb command `stridescope`, which shows a variable of the debugged program. Load it with `source`."""

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import gdb

# gdb runs this file by its path. The installed folders lie as those of the checkout do.
sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("gdb", "python")]

from stridescope_hand_over import (
    StridescopeError,
    Window,
    has_display,
    identifiers_of,
    run,
    save_new_pack,
    scratch_folder,
    write_storages,
    write_worksheet,
)
from stridescope_layouts import layout_of


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise StridescopeError(f"{message[0].upper()}{message[1:]}. See: help stridescope")


@dataclass(frozen=True)
class _Request:
    expression: str
    shape: str | None
    strides: str | None
    save: str | None
    identifier: str

    def carry_out(self, wants_window: bool) -> None:
        """Sends the tensor to the window, or else to the file of --save or to a new pack."""
        with _without_calls():
            layout = layout_of(self.expression, self._integers(self.shape), self._integers(self.strides))
        storages = [layout.storage(self.expression)]
        window = Window.running_or_new() if wants_window else None
        with ExitStack() as undo:
            folder = window.folder if window else undo.enter_context(scratch_folder())
            name = self.identifier
            [line] = write_storages(folder, storages, {self.expression: name}, undo)
            if window:
                window.send({"lines": [line]})
                undo.pop_all()
            elif self.save:
                path = Path(self.save).expanduser()
                is_session = path.suffix == ".stridepack"
                flag = f"--save-session={path}" if is_session else f"--save={name}={path}"
                run("stridescope-cli", "eval", write_worksheet(folder, [line]), flag)
            else:
                gdb.write(save_new_pack(write_worksheet(folder, [line]), name, "stridescope") + "\n")

    def is_like(self, other: "_Request") -> bool:
        return (self.expression, self.save) == (other.expression, other.save)

    @staticmethod
    def _integers(expressions: str | None) -> tuple[int, ...] | None:
        if expressions is None:
            return None
        return tuple(int(gdb.parse_and_eval(each)) for each in expressions.split(",") if each.strip())


def _declarations_in(expression: str) -> list[object]:
    """Returns where each variable of the expression is declared, as seen from the selected frame."""
    places: list[object] = []
    for name in re.findall(r"(?<![\w.>])[A-Za-z_]\w*", expression):
        try:
            symbol, is_member = gdb.lookup_symbol(name)
        except gdb.error:
            # A frame without debug information sees only globals.
            symbol, is_member = gdb.lookup_global_symbol(name), False
        place = symbol and (symbol.symtab and symbol.symtab.filename, symbol.line)
        places.append(str(gdb.parse_and_eval("this").type) if is_member else place)
    return places


@contextmanager
def _without_calls() -> Iterator[None]:
    """A call could change the program's state, and a core file has no process to make it."""
    before = "on" if gdb.parameter("may-call-functions") else "off"
    gdb.execute("set may-call-functions off")
    try:
        yield
    finally:
        gdb.execute(f"set may-call-functions {before}")


def _split(text: str) -> tuple[argparse.Namespace, str]:
    """Parts the flags from the expression, which keeps its spaces and quotes."""
    flags: list[str] = []
    text = text.strip()
    while text.startswith("--"):
        flag, _, text = text.partition(" ")
        text = text.lstrip()
        if flag in ("--save", "--shape", "--strides") and text:
            value, _, text = text[1:].partition(text[0]) if text[0] in "\"'" else text.partition(" ")
            flag, text = f"{flag}={value}", text.lstrip()
        flags.append(flag)
    parser = _Parser(add_help=False, allow_abbrev=False)
    for valued in ("--save", "--shape", "--strides"):
        parser.add_argument(valued)
    for switch in ("--watch", "--unwatch"):
        parser.add_argument(switch, action="store_true")
    return parser.parse_args(flags), text


class StridescopeCommand(gdb.Command):  # type: ignore[misc]
    """Show a tensor of the program in Stridescope.
    Usage: stridescope [--save PATH] [--shape 2,3] [--strides 3,1] [--watch] EXPR
           stridescope --unwatch [EXPR]

    EXPR is a C array, a pointer, a std::vector or std::array, an Eigen matrix, a cv::Mat or a ggml_tensor.

      --shape    the extents, which a pointer needs. Each may be an expression, as in rows,cols
      --strides  the strides, counted in elements; row-major by default
      --save     write a .npy, .npz, .safetensors or .stridepack file, and open no window
      --watch    send it again at each stop; the window marks the cells that changed
      --unwatch  stop watching EXPR, or everything"""

    def __init__(self) -> None:
        super().__init__("stridescope", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
        # Each request, with the variables that it meant when it was made.
        self._watched: dict[_Request, list[object]] = {}
        self._expressions: dict[str, None] = {}
        gdb.events.stop.connect(self._send_watched)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        try:
            flags, expression = _split(argument)
            if flags.unwatch:
                self._unwatch(expression)
            else:
                # a[i - 1] and a[i + 1] must not replace each other.
                self._expressions[expression] = None
                identifier = identifiers_of(self._expressions)[expression]
                self._show(_Request(expression, flags.shape, flags.strides, flags.save, identifier), flags.watch)
        except (StridescopeError, gdb.error) as error:
            raise gdb.GdbError(str(error)) from None

    def _show(self, request: _Request, is_watched: bool) -> None:
        if not request.expression:
            raise StridescopeError("An expression is missing. See: help stridescope")
        wants_window = not request.save and (has_display() or Window.running() is not None)
        if is_watched and not wants_window and not request.save:
            raise StridescopeError("There is no display, so --watch needs --save.")
        request.carry_out(wants_window)
        if is_watched:
            self._watched = {each: meant for each, meant in self._watched.items() if not each.is_like(request)}
            self._watched[request] = _declarations_in(request.expression)

    def _unwatch(self, expression: str) -> None:
        kept = {each: meant for each, meant in self._watched.items() if expression not in ("", each.expression)}
        if expression and kept == self._watched:
            raise StridescopeError(f"{expression!r} is not watched.")
        self._watched = kept

    def _send_watched(self, _event: object) -> None:
        for request, meant in list(self._watched.items()):
            try:
                if not request.save and not Window.running():
                    del self._watched[request]
                    raise StridescopeError(f"The window was closed, so {request.expression!r} is no longer watched.")
                if _declarations_in(request.expression) == meant:
                    request.carry_out(wants_window=not request.save)
            except (StridescopeError, gdb.error) as error:
                gdb.write(f"stridescope: {error}\n")


StridescopeCommand()
