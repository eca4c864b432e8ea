"""Shows tensors in the window, in a notebook, or by way of a pack."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

from stridescope._arrays import Array, array_of, arrays_in, is_collection, is_torch_tensor, leaves_in
from stridescope._dumps import write_new_dump
from stridescope._storages import storages_of
from stridescope_hand_over import (
    StridescopeError,
    Window,
    find_program,
    has_display,
    identifier_of,
    identifiers_of,
    run,
    save_new_pack,
    scratch_folder,
    unused_name,
    write_storages,
    write_worksheet,
)

NamedArrays = list[tuple[str, Array]]

# The names of the tensors that are no variables, by their places in the caller's code.
_names_by_place: dict[object, str] = {}


def show(*tensors: object, **named: object) -> None:
    """Adds tensors to the running window, or starts one, and returns at once. Strides, offsets and sharing are kept.

    A tensor is called by its keyword, or else as the caller's variable. A dict opens in the Files dock. A notebook
    gets pictures inline, and with no display a pack is saved. STRIDESCOPE_SHOW=window, inline or pack overrules that.
    """
    shipment = _Shipment.of(_with_names(tensors, named, sys._getframe(1)))
    ways = {"window": shipment.send_to_window, "inline": shipment.display_inline, "pack": shipment.save_as_pack}
    way = os.environ.get("STRIDESCOPE_SHOW") or _likely_way()
    if way not in ways:
        raise StridescopeError(f"STRIDESCOPE_SHOW takes window, inline or pack, not {way!r}.")
    ways[way]()


def _with_names(tensors: Sequence[object], named: Mapping[str, object], caller: FrameType) -> dict[str, Any]:
    """A call in a loop gives its tensor the same name each time, and another call gives another."""
    found: dict[str, object] = {}
    for position, tensor in enumerate(tensors):
        variables = [name for name, value in list(caller.f_locals.items()) if value is tensor and name[:1] != "_"]
        place = (caller.f_code, caller.f_lasti, position)
        if not variables and place not in _names_by_place:
            _names_by_place[place] = f"shown{len(_names_by_place) + 1}" if _names_by_place else "shown"
        found[unused_name(variables[0] if variables else _names_by_place[place], {*found, *named})] = tensor
    if not found and not named:
        raise StridescopeError("show() needs a tensor.")
    return {**found, **named}


def _likely_way() -> str:
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return "inline" if find_program("stridescope") else "pack"
    return "window" if has_display() or Window.running() else "pack"


@dataclass(frozen=True)
class _Shipment:
    """All that one call shows. It is checked before a window starts or a byte is written."""

    arrays: dict[str, Array]
    dumps: dict[str, NamedArrays]
    dialect: str

    @staticmethod
    def of(values: dict[str, Any]) -> "_Shipment":
        dicts = {name: value for name, value in values.items() if is_collection(value)}
        storages: dict[object, Any] = {}
        arrays = {name: array_of(name, value, storages) for name, value in values.items() if name not in dicts}
        dumps = {name: arrays_in(value) for name, value in dicts.items()}
        tensors = (tensor for _, tensor in leaves_in(values))
        return _Shipment(arrays, dumps, "torch" if any(map(is_torch_tensor, tensors)) else "numpy")

    def _write_dumps(self, folder: Path, undo: ExitStack) -> dict[Path, NamedArrays]:
        return {write_new_dump(folder, name, dump, undo): dump for name, dump in self.dumps.items()}

    def send_to_window(self) -> None:
        storages = storages_of(self.arrays)
        window = Window.running_or_new()
        with ExitStack() as undo:
            lines = write_storages(window.folder, storages, identifiers_of(self.arrays), undo)
            files = [str(path) for path in self._write_dumps(window.folder, undo)]
            window.send({"dialect": self.dialect, "lines": lines, "files": files})
            undo.pop_all()

    def display_inline(self) -> None:
        from IPython.display import display

        with scratch_folder() as folder, ExitStack() as undo:
            identifiers = identifiers_of(self.arrays)
            lines = write_storages(folder, storages_of(self.arrays), identifiers, undo)
            worksheet, picture = write_worksheet(folder, lines), folder / "picture.png"
            for name in identifiers.values():
                flags = [f"--dialect={self.dialect}", f"--name={name}", "--view=values", f"--export={picture}"]
                run("stridescope", worksheet, *flags)
                shown = {"image/png": picture.read_bytes(), "text/plain": f"A picture of {name}"}
                display(shown, metadata={"image/png": {"width": 640}}, raw=True)
            for path in self._write_dumps(folder, undo):
                print(run("stridescope-cli", "info", path, "--stats").stdout, end="")

    def save_as_pack(self) -> None:
        with scratch_folder() as folder, ExitStack() as undo:
            identifiers = identifiers_of(self.arrays)
            lines = write_storages(folder, storages_of(self.arrays), identifiers, undo)
            taken = set(identifiers.values())
            for path, dump in self._write_dumps(folder, undo).items():
                for member, _ in dump:
                    taken.add(name := unused_name(identifier_of(member), taken, "_"))
                    texts = (json.dumps(text, ensure_ascii=False) for text in (path.name, member))
                    lines.append(f"{name} = load({', '.join(texts)})")
            worksheet = write_worksheet(folder, lines)
            print(save_new_pack(worksheet, next(iter({**self.arrays, **self.dumps})), self.dialect))
