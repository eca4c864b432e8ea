"""Shows tensors in the window, in a notebook, or by way of a pack."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stridescope._arrays import Array, array_of, arrays_in, is_torch_tensor
from stridescope._dumps import extension_for, write_dump
from stridescope._storages import storages_of
from stridescope_hand_over import (
    StridescopeError,
    Window,
    find_program,
    has_display,
    identifier_of,
    run,
    save_new_pack,
    scratch_folder,
    unused_name,
    write_storages,
    write_worksheet,
)

Dump = list[tuple[str, Array]]


def show(*tensors: object, **named: object) -> None:
    """Adds tensors to the running window, or starts one, and returns at once. Strides, offsets and sharing are kept.

    A tensor is called by its keyword, or else as the caller's variable. A dict opens in the Files dock. A notebook
    gets pictures inline, and with no display a pack is saved. STRIDESCOPE_SHOW=window, inline or pack overrules that.
    """
    shipment = _Shipment.of(_with_names(tensors, named, sys._getframe(1).f_locals))
    ways = {"window": shipment.send_to_window, "inline": shipment.display_inline, "pack": shipment.save_as_pack}
    way = os.environ.get("STRIDESCOPE_SHOW") or _likely_way()
    if way not in ways:
        raise StridescopeError(f"STRIDESCOPE_SHOW takes window, inline or pack, not {way!r}.")
    ways[way]()


def _with_names(
    tensors: Sequence[object], named: Mapping[str, object], variables: Mapping[str, object]
) -> dict[str, Any]:
    found: dict[str, object] = {}
    for tensor in tensors:
        names = (name for name, value in list(variables.items()) if value is tensor and not name.startswith("_"))
        found[unused_name(next(names, "shown"), {*found, *named})] = tensor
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
    dumps: dict[str, Dump]
    dialect: str

    @staticmethod
    def of(values: dict[str, Any]) -> "_Shipment":
        dicts = {name: value for name, value in values.items() if isinstance(value, Mapping)}
        storages: dict[object, Any] = {}
        arrays = {name: array_of(name, value, storages) for name, value in values.items() if name not in dicts}
        dumps = {name: list(arrays_in(value)) for name, value in dicts.items()}
        tensors = [*values.values(), *(value for each in dicts.values() for value in each.values())]
        return _Shipment(arrays, dumps, "torch" if any(map(is_torch_tensor, tensors)) else "numpy")

    def _write_dumps(self, folder: Path) -> dict[Path, Dump]:
        """A dict that is shown again replaces its file, which the window then reloads."""
        files: dict[Path, Dump] = {}
        for name, dump in self.dumps.items():
            stem = unused_name(identifier_of(name), {path.stem for path in files}, "_")
            files[folder / (stem + extension_for(dump))] = dump
        for path, dump in files.items():
            write_dump(path, dump)
        return files

    def send_to_window(self) -> None:
        storages = storages_of(self.arrays)
        window = Window.running_or_new()
        with ExitStack() as undo:
            lines = write_storages(window.folder, storages, list(self.arrays), undo)
            files = [str(path) for path in self._write_dumps(window.folder)]
            window.send({"dialect": self.dialect, "lines": list(lines.values()), "files": files})
            undo.pop_all()

    def display_inline(self) -> None:
        from IPython.display import display

        with scratch_folder() as folder, ExitStack() as undo:
            lines = write_storages(folder, storages_of(self.arrays), list(self.arrays), undo)
            worksheet, picture = write_worksheet(folder, lines.values()), folder / "picture.png"
            for name in lines:
                flags = [f"--dialect={self.dialect}", f"--name={name}", "--view=values", f"--export={picture}"]
                run("stridescope", worksheet, *flags)
                display({"image/png": picture.read_bytes(), "text/plain": f"A picture of {name}"}, raw=True)
            for path in self._write_dumps(folder):
                print(run("stridescope-cli", "info", path, "--stats").stdout, end="")

    def save_as_pack(self) -> None:
        with scratch_folder() as folder, ExitStack() as undo:
            lines = write_storages(folder, storages_of(self.arrays), list(self.arrays), undo)
            for path, dump in self._write_dumps(folder).items():
                for member, _ in dump:
                    name = unused_name(identifier_of(member), lines, "_")
                    texts = (json.dumps(text, ensure_ascii=False) for text in (path.name, member))
                    lines[name] = f"{name} = load({', '.join(texts)})"
            worksheet = write_worksheet(folder, lines.values())
            print(save_new_pack(worksheet, next(iter({**self.arrays, **self.dumps})), self.dialect))
