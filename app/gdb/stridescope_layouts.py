"""Reads where a C or C++ tensor lies in the debugged program, from its fields and its type alone."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import gdb

from stridescope_hand_over import ITEM_SIZES, Storage, StridescopeError, View, byte_span, is_worth_sending

Integers = tuple[int, ...]

_PIECE_BYTES = 16 << 20
_NAMED_DTYPES = {
    **dict.fromkeys(["_Float16", "__fp16", "__half", "half", "ggml_fp16_t", "Eigen::half", "c10::Half"], "float16"),
    **dict.fromkeys(["__bf16", "__nv_bfloat16", "ggml_bf16_t", "Eigen::bfloat16", "c10::BFloat16"], "bfloat16"),
    "std::complex<float>": "complex64",
    "std::complex<double>": "complex128",
}
_OPENCV_DEPTHS = ["uint8", "int8", "uint16", "int16", "int32", "float32", "float64", "float16"]
_GGML_TYPES = {
    "BF16": "bfloat16",
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
}


@dataclass(frozen=True)
class Layout:
    """The strides count bytes. `owner` is where the storage begins and ends, if the container knows."""

    dtype: str
    address: int
    shape: Integers = ()
    strides: Integers = ()
    owner: tuple[int, int] | None = None

    def bounds(self) -> tuple[int, int]:
        before, after = byte_span(self.shape, self.strides, ITEM_SIZES[self.dtype])
        return self.address + before, self.address + after

    def storage(self, name: str) -> Storage:
        """Checks that the cells can be read. They are read only when the storage is written."""
        size = ITEM_SIZES[self.dtype]
        if any(extent < 0 for extent in self.shape):
            raise StridescopeError(f"{name!r} has the shape {self.shape}: it may not be initialised yet.")
        if any(stride % size for stride in self.strides):
            raise StridescopeError(f"The strides of {name!r}, {self.strides} bytes, are no whole elements.")
        first, last = self.bounds()
        if self.address == 0 and last > first:
            raise StridescopeError(f"The data of {name!r} is a null pointer.")
        start, end = self.owner or (first, last)
        if last > first and (first < start or last > end):
            raise StridescopeError(f"The shape {self.shape} leads out of the {end - start:,} bytes of {name!r}.")
        if last == first or not is_worth_sending(end - start, last - first):
            start, end = first, last
        for address in (start, end - 1) if end > start else ():
            _read(name, address, 1)
        strides = tuple(stride // size for stride in self.strides)
        is_big_endian = "big endian" in gdb.execute("show endian", to_string=True)
        view = View(name, self.dtype, self.shape, strides, self.address - start, is_big_endian)
        return Storage(_pieces(name, start, end), [view])


def layout_of(expression: str, shape: Integers | None, strides: Integers | None) -> Layout:
    """With a `shape`, the cells are taken from the value's first address on. These `strides` count elements."""
    value = gdb.parse_and_eval(expression)
    try:
        layout = _found_layout(expression, value, shape is not None)
    except gdb.MemoryError as error:
        raise StridescopeError(f"{expression!r} lies in memory that cannot be read: {error}.") from None
    except gdb.error as error:
        if "optimized out" not in str(error):
            raise
        raise StridescopeError(
            f"{expression!r} is not in memory: it was optimised out, or is a computed value."
        ) from None
    if shape is None and strides is None:
        return layout
    shape = layout.shape if shape is None else shape
    strides = _row_major(shape) if strides is None else strides
    if len(strides) != len(shape):
        raise StridescopeError(f"The shape {shape} and the strides {strides} must have as many entries.")
    return replace(layout, shape=shape, strides=tuple(stride * ITEM_SIZES[layout.dtype] for stride in strides))


def _read(name: str, address: int, count: int) -> memoryview:
    try:
        return memoryview(gdb.selected_inferior().read_memory(address, count))
    except (gdb.MemoryError, OverflowError):
        raise StridescopeError(f"The data of {name!r} cannot be read at address {address:#x}.") from None


def _pieces(name: str, start: int, end: int) -> Iterator[memoryview]:
    for address in range(start, end, _PIECE_BYTES):
        yield _read(name, address, min(_PIECE_BYTES, end - address))


def _row_major(shape: Integers) -> Integers:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _plain(kind: gdb.Type) -> gdb.Type:
    return kind.strip_typedefs().unqualified()


def _referenced(value: gdb.Value) -> gdb.Value:
    return (
        value.referenced_value() if _plain(value.type).code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF) else value
    )


def _found_layout(expression: str, value: gdb.Value, has_shape: bool) -> Layout:
    value = _referenced(value)
    if _plain(value.type).code == gdb.TYPE_CODE_PTR:
        if int(value) == 0:
            raise StridescopeError(f"{expression!r} is a null pointer.")
        target = _plain(value.type).target()
        if has_shape and not _reader_of(target):
            return _inline(target, int(value))
        if _plain(target).code == gdb.TYPE_CODE_VOID or _scalar_dtype(target):
            raise StridescopeError(f"{expression!r} is a pointer: give its extents, as in --shape 2,3.")
        value = value.dereference()
    if layout := _container_layout(value):
        return layout
    layout = _inline(value.type, _address_of(value))
    is_flexible = _plain(value.type).code == gdb.TYPE_CODE_ARRAY and value.type.sizeof == 0
    if is_flexible and not has_shape:
        raise StridescopeError(f"{expression!r} is an array of unknown size: give its extents, as in --shape 2,3.")
    return replace(layout, owner=layout.bounds()) if layout.shape and not is_flexible else layout


def _container_layout(value: gdb.Value) -> Layout | None:
    if not (found := _reader_of(value.type)):
        return None
    read, kind = found
    if not kind.fields():
        raise StridescopeError(f"The program does not describe {kind}: with Clang, build it with -fstandalone-debug.")
    return read(value.cast(kind))


def _address_of(value: gdb.Value) -> int:
    if value.address is None:
        raise gdb.error("optimized out")
    return int(value.address)


def _scalar_dtype(kind: gdb.Type) -> str | None:
    while kind.code == gdb.TYPE_CODE_TYPEDEF and kind.name not in _NAMED_DTYPES:
        kind = kind.target()
    if kind.name in _NAMED_DTYPES:
        return _NAMED_DTYPES[kind.name]
    if kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_ENUM):
        dtype = f"{'int' if kind.is_signed else 'uint'}{8 * kind.sizeof}"
    else:
        names = {gdb.TYPE_CODE_FLT: f"float{8 * kind.sizeof}", gdb.TYPE_CODE_COMPLEX: f"complex{8 * kind.sizeof}"}
        dtype = "bool" if kind.code == gdb.TYPE_CODE_BOOL else names.get(kind.code, "")
    return dtype if dtype in ITEM_SIZES else None


def _inline(kind: gdb.Type, address: int) -> Layout:
    """A number, or an array that holds its numbers within itself."""
    if dtype := _scalar_dtype(kind):
        return Layout(dtype, address)
    kind = _plain(kind)
    if kind.code == gdb.TYPE_CODE_ARRAY:
        return _repeated(kind.target(), address, kind.sizeof // max(kind.target().sizeof, 1))
    if re.match(r"std::(\w+::)?array<", kind.name or ""):
        return _repeated(kind.template_argument(0), address, int(_template_arguments(kind)[1].rstrip("uUlL")))
    if re.match(r"Eigen::(Matrix|Array)<", kind.name or "") and "-1" not in _template_arguments(kind)[1:3]:
        matrix = _eigen_matrix(gdb.Value(address).cast(kind.pointer()).dereference())
        axes = [axis for axis in (0, 1) if matrix.shape[axis] > 1]
        shape, strides = (tuple(entries[axis] for axis in axes) for entries in (matrix.shape, matrix.strides))
        return Layout(matrix.dtype, address, shape, strides)
    raise StridescopeError(f"{kind} is not a number or an array of numbers; a cast may make it one.")


def _repeated(element: gdb.Type, address: int, count: int) -> Layout:
    inner = _inline(element, address)
    return replace(inner, shape=(count, *inner.shape), strides=(element.sizeof, *inner.strides))


def _template_arguments(kind: gdb.Type) -> list[str]:
    """Reads them from the name, since compilers leave some out of the debug information."""
    arguments, depth = [""], 0
    for letter in kind.name[kind.name.index("<") + 1 : -1]:
        depth += (letter == "<") - (letter == ">")
        if letter == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += letter
    return [argument.strip() for argument in arguments]


def _has_field(value: gdb.Value, name: str) -> bool:
    return any(field.name == name for field in _plain(value.type).fields())


def _vector(value: gdb.Value) -> Layout:
    if _template_arguments(value.type)[0] == "bool":
        raise StridescopeError("A std::vector<bool> packs its cells into bits, and so has no strides.")
    is_libcxx = _has_field(value, "__begin_")
    fields = (
        (value["__begin_"], value["__end_"]) if is_libcxx else (value["_M_impl"][f] for f in ("_M_start", "_M_finish"))
    )
    start, end = map(int, fields)
    element = value.type.template_argument(0)
    return replace(_repeated(element, start, (end - start) // element.sizeof), owner=(start, end))


def _eigen_cells(data: gdb.Value, shape: Integers, inner: int, outer: int | None, is_row_major: bool) -> Layout:
    """`data` is a pointer or an array. Without an outer stride there is no gap."""
    address = int(data) if _plain(data.type).code == gdb.TYPE_CODE_PTR else _address_of(data)
    cell = _inline(_plain(data.type).target(), address)
    outer = inner * shape[is_row_major] if outer is None else outer
    strides = (outer, inner) if is_row_major else (inner, outer)
    return replace(cell, shape=shape, strides=tuple(stride * ITEM_SIZES[cell.dtype] for stride in strides))


def _eigen_is_row_major(kind: gdb.Type) -> bool:
    """Reads the options of the innermost matrix in the name."""
    options = re.search(r"Eigen::(?:Matrix|Array)<.*?, -?\d+, -?\d+, (\d+), -?\d+, -?\d+>", kind.name)
    return options is not None and int(options[1]) % 2 == 1


def _eigen_integer(value: gdb.Value) -> int:
    """A `variable_if_dynamic`, which holds a number only if its type does not."""
    return int(value["m_value"]) if _has_field(value, "m_value") else int(_template_arguments(_plain(value.type))[1])


def _eigen_matrix(value: gdb.Value) -> Layout:
    storage = value["m_storage"]
    fixed = zip(("m_rows", "m_cols"), _template_arguments(value.type)[1:3], strict=True)
    shape = tuple(int(storage[field]) if extent == "-1" else int(extent) for field, extent in fixed)
    data = storage["m_data"]
    data = data if _plain(data.type).code == gdb.TYPE_CODE_PTR else data["array"]
    layout = _eigen_cells(data, shape, 1, None, _eigen_is_row_major(value.type))
    return replace(layout, owner=layout.bounds())


def _eigen_shape(value: gdb.Value) -> Integers:
    return _eigen_integer(value["m_rows"]), _eigen_integer(value["m_cols"])


def _eigen_map(value: gdb.Value) -> Layout:
    """A stride of 0 in the type means the default. At run time it is a broadcast."""
    fields = (value["m_stride"][field] for field in ("m_inner", "m_outer"))
    inner, outer = (
        _eigen_integer(each) if _has_field(each, "m_value") else _eigen_integer(each) or None for each in fields
    )
    inner = 1 if inner is None else inner
    return _eigen_cells(value["m_data"], _eigen_shape(value), inner, outer, _eigen_is_row_major(value.type))


def _eigen_nested(value: gdb.Value) -> Layout:
    if layout := _container_layout(_referenced(value)):
        return layout
    raise StridescopeError("It is an Eigen expression, which has no values until it is assigned to a matrix.")


def _eigen_block(value: gdb.Value) -> Layout:
    """A block steps as the matrix that it is cut from."""
    whole = _eigen_nested(value["m_xpr"])
    return replace(whole, address=int(value["m_data"]), shape=_eigen_shape(value), owner=whole.owner or whole.bounds())


def _eigen_transpose(value: gdb.Value) -> Layout:
    layout = _eigen_nested(value["m_matrix"])
    return replace(layout, shape=layout.shape[::-1], strides=layout.strides[::-1])


def _opencv_mat(value: gdb.Value) -> Layout:
    flags, axes = int(value["flags"]), range(min(int(value["dims"]), 32))
    dtype, channels = _OPENCV_DEPTHS[flags & 7], (flags >> 3 & 511) + 1
    shape = tuple(int(value["size"]["p"][axis]) for axis in axes) or (0,)
    strides = tuple(int(value["step"]["p"][axis]) for axis in axes) or (channels * ITEM_SIZES[dtype],)
    if strides[-1] != channels * ITEM_SIZES[dtype]:
        raise StridescopeError("The cv::Mat is not initialised, or is not one of OpenCV 3 or 4.")
    if channels > 1:
        shape, strides = (*shape, channels), (*strides, ITEM_SIZES[dtype])
    return Layout(dtype, int(value["data"]), shape, strides, (int(value["datastart"]), int(value["dataend"])))


def _ggml_tensor(value: gdb.Value) -> Layout:
    """The axes come in NumPy's order, the reverse of ggml's, and without the outer ones of extent 1."""
    name = str(value["type"]).removeprefix("GGML_TYPE_")
    if name not in _GGML_TYPES:
        raise StridescopeError(f"The ggml_tensor has the type {name}, whose cells lie in blocks and have no strides.")
    rank = max([1, *(axis + 1 for axis in range(4) if int(value["ne"][axis]) != 1)])
    shape, strides = (tuple(int(value[field][axis]) for axis in reversed(range(rank))) for field in ("ne", "nb"))
    layout = Layout(_GGML_TYPES[name], int(value["data"]), shape, strides)
    is_view = _has_field(value, "view_src") and int(value["view_src"]) != 0
    return replace(layout, owner=_ggml_tensor(value["view_src"].dereference()).bounds()) if is_view else layout


_Reader = Callable[[gdb.Value], Layout]
_READERS: dict[str, _Reader] = {
    r"std::(__1::|__cxx1998::)?vector<": _vector,
    r"Eigen::(Matrix|Array)<": _eigen_matrix,
    r"Eigen::(Map|Ref)<": _eigen_map,
    r"Eigen::Block<": _eigen_block,
    r"Eigen::Transpose<": _eigen_transpose,
    r"cv::Mat$": _opencv_mat,
    r"ggml_tensor$": _ggml_tensor,
}


def _reader_of(kind: gdb.Type) -> tuple[_Reader, gdb.Type] | None:
    """Finds the reader of a container or of one of its base classes, with that class."""
    kind = _plain(kind)
    if kind.code != gdb.TYPE_CODE_STRUCT:
        return None
    own = ((reader, kind) for pattern, reader in _READERS.items() if re.match(pattern, kind.name or ""))
    inherited = (_reader_of(field.type) for field in kind.fields() if field.is_base_class)
    return next(own, None) or next(filter(None, inherited), None)
