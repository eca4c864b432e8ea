"""Finds the storages that some arrays lie in, and which of them share one."""

import ctypes
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stridescope._arrays import Array
from stridescope_hand_over import Storage, StridescopeError, View, byte_span, is_worth_sending


@dataclass(frozen=True)
class _Placed:
    """An array, with the addresses at which the bytes that are sent for it begin and end."""

    name: str
    array: Array
    start: int
    end: int
    remark: str


def storages_of(arrays: Mapping[str, Array]) -> list[Storage]:
    """Arrays whose storages overlap get one, whichever library they came from."""
    groups: list[list[_Placed]] = []
    end = 0
    for placed in sorted((_place(name, array) for name, array in arrays.items()), key=lambda each: each.start):
        if groups and placed.start < end:
            groups[-1].append(placed)
        else:
            groups.append([placed])
        end = max(end, placed.end)
    return [Storage(_bytes_of(group), [_view_of(each, group[0].start) for each in group]) for group in groups]


def _address_of(cells: NDArray[Any]) -> int:
    return int(cells.__array_interface__["data"][0])


def _bounds_of(cells: NDArray[Any]) -> tuple[int, int]:
    before, after = byte_span(cells.shape, cells.strides, cells.itemsize)
    return _address_of(cells) + before, _address_of(cells) + after


def _owner_of(cells: NDArray[Any]) -> NDArray[Any]:
    """Returns the last array in the chain of bases. `as_strided` puts another kind of object into that chain."""
    link: object = cells
    while link is not None:
        cells = link if isinstance(link, np.ndarray) else cells
        link = getattr(link, "base", None)
    return cells


def _place(name: str, array: Array) -> _Placed:
    cells = array.cells
    first, last = _bounds_of(cells)
    start, end = _bounds_of(_owner_of(cells))
    if cells.size == 0:
        return _Placed(name, array, first, first, "")
    if first < start or last > end:
        raise StridescopeError(f"The strides of {name!r} lead out of its storage.")
    if any(stride % cells.itemsize for stride, extent in zip(cells.strides, cells.shape, strict=True) if extent > 1):
        remark = f"a copy, since its strides of {cells.strides} bytes are no whole elements"
        warnings.warn(f"{name!r} is shown as {remark}.", stacklevel=2)
        return replace(_place(name, Array(cells.copy(), array.dtype)), remark=remark)
    if is_worth_sending(end - start, last - first):
        return _Placed(name, array, start, end, "")
    return _Placed(
        name, array, first, last, f"only the part from byte {first - start:,} of a storage of {end - start:,}"
    )


def _bytes_of(group: list[_Placed]) -> Iterator[memoryview]:
    """The generator holds the arrays, which keeps their memory alive."""
    start = group[0].start
    if size := max(each.end for each in group) - start:
        yield memoryview((ctypes.c_char * size).from_address(start))


def _view_of(placed: _Placed, start: int) -> View:
    array = placed.array
    strides = tuple(stride // array.cells.itemsize for stride in array.cells.strides)
    offset = _address_of(array.cells) - start
    return View(placed.name, array.dtype, array.cells.shape, strides, offset, array.is_big_endian, placed.remark)
