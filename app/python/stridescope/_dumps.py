"""Writes dumps one tensor at a time, in the order in which the tensors come."""

import json
import os
import secrets
import shutil
import struct
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from stridescope._arrays import Array, arrays_in, is_collection
from stridescope_hand_over import StridescopeError, new_file, writing_to

_SAFETENSORS_DTYPES = {
    "bool": "BOOL",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "bfloat16": "BF16",
    "complex64": "C64",
    **{f"float{bits}": f"F{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"I{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"U{bits}" for bits in (8, 16, 32, 64)},
}


def save(path: str | os.PathLike[str], tensors: Mapping[Any, Any] | None = None, /, **named: object) -> None:
    """Writes tensors with their names, dtypes and order to a .safetensors or .npz file, whole or not at all."""
    if tensors is not None and not is_collection(tensors):
        raise StridescopeError("A tensor needs a name in a dump, as in save(path, x=x).")
    write_dump(Path(path), [*arrays_in(tensors or {}), *arrays_in(named)])


def write_dump(path: Path, arrays: Iterable[tuple[str, Array]]) -> None:
    with writing_to(path), _replacing(path) as draft, closing(open_dump(draft, path)) as dump:
        for name, array in arrays:
            dump.add(name, array)
        if not dump.names:
            raise StridescopeError(f"There is no tensor to write to {path.name}.")


def write_new_dump(folder: Path, name: str, arrays: list[tuple[str, Array]], undo: ExitStack) -> Path:
    """Writes a file of a new name, which `undo` removes, in a format that holds these dtypes."""
    dtypes = {array.dtype for _, array in arrays}
    if "complex128" in dtypes and any(dtype.startswith("float8") for dtype in dtypes):
        raise StridescopeError(f"{name!r} holds both complex128 and float8, which no format of dumps does.")
    if not arrays:
        raise StridescopeError(f"{name!r} holds no tensor.")
    path = new_file(folder, name, ".npz" if "complex128" in dtypes else ".safetensors", undo)
    write_dump(path, arrays)
    return path


def open_dump(path: Path, named_as: Path) -> "Dump":
    """Starts a file in the format of the extension of `named_as`."""
    check_extension(named_as)
    return _Safetensors(path) if named_as.suffix == ".safetensors" else _Npz(path)


def check_extension(path: Path) -> None:
    if path.suffix not in (".safetensors", ".npz"):
        raise StridescopeError(f"Cannot write {path}: the name must end in .safetensors or .npz.")


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Gives a file beside `path`, which takes its place unless an exception comes."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        yield draft
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write_cells(file: IO[bytes], array: Array) -> None:
    """Writes them row-major and little-endian. A strided tensor is gathered a piece at a time."""
    cells = array.cells.byteswap() if array.is_big_endian else array.cells
    bits = cells.view(f"u{cells.itemsize}" if cells.itemsize <= 8 else np.complex128)
    pieces: Iterable[Any] = np.nditer(bits, ["external_loop", "buffered", "zerosize_ok"], order="C", buffersize=1 << 20)
    for piece in pieces:
        file.write(np.ascontiguousarray(piece).data.cast("B"))


class Dump(ABC):
    """A file that is being written. After a failure, it is readable once closed, and holds the tensors before that."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def add(self, name: str, array: Array) -> None:
        if name in self.names:
            raise StridescopeError(f"Two tensors are called {name!r}.")
        self._write(name, array)
        self.names.add(name)

    @abstractmethod
    def _write(self, name: str, array: Array) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class _Safetensors(Dump):
    """The header comes first, so it gets room to grow in. The file is whole after each tensor."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._header = bytearray(b"{")
        self._room = 4096 - 8
        self._data_bytes = 0
        path.write_bytes(self._padded_header(self._room))

    def _padded_header(self, room: int) -> bytes:
        return struct.pack("<Q", room) + bytes(self._header + b"}").ljust(room)

    def _write(self, name: str, array: Array) -> None:
        if array.dtype not in _SAFETENSORS_DTYPES or name == "__metadata__":
            raise StridescopeError(f".safetensors cannot hold {name!r}, of dtype {array.dtype}: use .npz.")
        end = self._data_bytes + array.cells.nbytes
        fields = {
            "dtype": _SAFETENSORS_DTYPES[array.dtype],
            "shape": array.cells.shape,
            "data_offsets": [self._data_bytes, end],
        }
        entry = f"{',' if self.names else ''}{json.dumps(name)}:{json.dumps(fields)}".encode()
        while len(self._header) + len(entry) >= self._room:
            self._grow()
        try:
            with self._path.open("r+b") as file:
                file.seek(8 + self._room + self._data_bytes)
                _write_cells(file, array)
                file.seek(8 + len(self._header))
                file.write(entry + b"}")
            self._header += entry
            self._data_bytes = end
        finally:
            os.truncate(self._path, 8 + self._room + self._data_bytes)

    def _grow(self) -> None:
        """Copies the data behind a header that is 32 times as long, which happens at about 40 and 1,300 tensors."""
        room = 32 * (8 + self._room) - 8
        with _replacing(self._path) as draft, self._path.open("rb") as old, draft.open("wb") as new:
            new.write(self._padded_header(room))
            old.seek(8 + self._room)
            shutil.copyfileobj(old, new, 1 << 24)
        self._room = room

    def close(self) -> None:
        """No file stays open between two tensors."""


class _Npz(Dump):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._archive = zipfile.ZipFile(path, "w")

    def _write(self, name: str, array: Array) -> None:
        if array.dtype.startswith("float8") or "\0" in name:
            raise StridescopeError(f".npz cannot hold {name!r}, of dtype {array.dtype}: use .safetensors.")
        # NumPy itself saves the bfloat16 of ml_dtypes as two bytes of no type.
        code = "<V2" if array.dtype == "bfloat16" else np.dtype(array.dtype).str
        with self._archive.open(f"{name}.npy", "w", force_zip64=True) as member:
            header = {"descr": code, "fortran_order": False, "shape": array.cells.shape}
            np.lib.format.write_array_header_1_0(member, header)
            _write_cells(member, array)

    def close(self) -> None:
        self._archive.close()
