"""Sees the tensors of any library as NumPy arrays, with no copy where they lie in main memory."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stridescope_hand_over import ITEM_SIZES, StridescopeError


@dataclass(frozen=True)
class Array:
    """`cells` has the tensor's layout and bits. Its own dtype may be a stand-in, since NumPy lacks some."""

    cells: NDArray[Any]
    dtype: str

    @property
    def is_big_endian(self) -> bool:
        return self.cells.dtype.str.startswith(">")


def is_torch_tensor(value: object) -> bool:
    """PyTorch is never imported: whoever has a tensor has done that."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def array_of(name: str, value: object, storages: dict[object, NDArray[np.uint8]] | None = None) -> Array:
    """With `storages`, a PyTorch tensor keeps its whole storage, which is fetched from its device once."""
    if is_torch_tensor(value):
        return _torch_array(name, value, storages)
    cells = _numpy_array(name, value)
    if cells.dtype.name not in ITEM_SIZES:
        kind = "Python objects" if cells.dtype.hasobject else f"values of dtype {cells.dtype}"
        raise StridescopeError(f"{name!r} holds {kind}, which Stridescope has no dtype for.")
    return Array(cells, cells.dtype.name)


def is_collection(value: object) -> bool:
    """Whether it is a dict, or a tuple or a list that holds tensors and not plain numbers."""
    if isinstance(value, tuple | list):
        return any(getattr(item, "ndim", 0) or is_torch_tensor(item) or is_collection(item) for item in value[:16])
    return isinstance(value, Mapping)


def leaves_in(collection: Any) -> Iterator[tuple[tuple[object, ...], object]]:
    """Walks a collection in its own order. Each tensor comes with the keys that lead to it."""
    for key, value in collection.items() if isinstance(collection, Mapping) else enumerate(collection):
        if is_collection(value):
            yield from (((key, *keys), leaf) for keys, leaf in leaves_in(value))
        elif value is not None:
            yield (key,), value


def name_of(keys: tuple[object, ...]) -> str:
    return ".".join(map(str, keys)).encode(errors="backslashreplace").decode()


def arrays_in(collection: object) -> list[tuple[str, Array]]:
    named = ((name_of(keys), value) for keys, value in leaves_in(collection))
    return [(name, array_of(name, value)) for name, value in named]


def _numpy_array(name: str, value: Any) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray):
        raise StridescopeError(f"{name!r} is a masked array, whose mask would be lost: pass its filled().")
    if hasattr(value, "nnz"):
        raise StridescopeError(f"{name!r} is sparse, and has no strides: pass a dense copy.")
    try:
        return _through_dlpack(value) if hasattr(value, "__dlpack__") else np.asarray(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise StridescopeError(f"{name!r}, a {type(value).__name__}, is not an array of numbers: {error}") from None


def _through_dlpack(value: Any) -> NDArray[Any]:
    """DLPack can fetch from a device, but only `__array__` brings bfloat16 and float8."""
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    try:
        is_in_main_memory = value.__dlpack_device__()[0] == 1
        return np.from_dlpack(value) if is_in_main_memory else np.from_dlpack(value, device="cpu")
    except (BufferError, RuntimeError, TypeError):
        if not hasattr(value, "__array__"):
            raise
        return np.asarray(value)


def _torch_array(name: str, tensor: Any, storages: dict[object, NDArray[np.uint8]] | None) -> Array:
    torch = sys.modules["torch"]
    dtype = str(tensor.dtype).removeprefix("torch.")
    for is_refused, reason in [
        (tensor.is_meta, "is a meta tensor, which has no values"),
        (tensor.is_nested, "is a nested tensor: pass its to_padded_tensor(0)"),
        (tensor.layout != torch.strided, f"is sparse or opaque ({tensor.layout}): pass its to_dense()"),
        (tensor.is_quantized, "is quantised: pass its dequantize() or int_repr()"),
        (dtype not in ITEM_SIZES, f"has the dtype {dtype}, which Stridescope lacks"),
    ]:
        if is_refused:
            raise StridescopeError(f"{name!r} {reason}.")
    try:
        tensor = tensor.detach().resolve_conj().resolve_neg()
        if storages is None:
            tensor, storages = tensor.cpu(), {}
        storage = tensor.untyped_storage()
        key = (tensor.device, storage.data_ptr(), storage.nbytes())
        if key not in storages:
            storages[key] = torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(storage).cpu().numpy()
        size = tensor.element_size()
        offset = tensor.storage_offset() * size if tensor.numel() else 0
        strides = [stride * size for stride in tensor.stride()]
        return Array(np.ndarray(tuple(tensor.shape), f"V{size}", storages[key], offset, strides), dtype)
    except (RuntimeError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise StridescopeError(f"The values of {name!r}, a {type(tensor).__name__}, cannot be read: {cause}") from None
