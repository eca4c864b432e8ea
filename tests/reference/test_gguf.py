"""GGUF files that the gguf package writes load with the bits that it decodes."""

import json

import gguf
import numpy as np
import pytest

from exported import LIBRARIES, as_array, execute

Type = gguf.GGMLQuantizationType
# Where the numbers of two bytes lie in a block. All but the second of IQ4_XS are float16 scales.
WIDE_FIELDS = {
    **dict.fromkeys(["Q4_0", "Q5_0", "Q8_0", "IQ4_NL"], (0,)),
    **dict.fromkeys(["Q4_1", "Q5_1", "Q4_K", "Q5_K", "IQ4_XS"], (0, 2)),
    "Q2_K": (80, 82),
    "Q3_K": (108,),
    "Q6_K": (208,),
}
BOTH_ORDERS = pytest.mark.parametrize("order", list(gguf.GGUFEndian), ids=lambda order: order.name)


def write(program, tensors, **options):
    """Writes m.gguf. A tensor is an array, or its blocks and their type."""
    writer = gguf.GGUFWriter(program.folder / "m.gguf", "llama", **options)
    writer.add_token_list(["a", "é", ""])
    writer.add_array("nested", [[1, 2], [3]])
    # Only the first file of a split model would say so.
    if "split_max_tensors" not in options:
        writer.add_custom_alignment(64)
    for name, tensor in tensors.items():
        cells, kind = tensor if isinstance(tensor, tuple) else (tensor, None)
        writer.add_tensor(name, cells.copy(), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def random_blocks(name, rows, columns):
    """Returns the blocks, one in each row, with finite scales of either sign."""
    cells, size = gguf.GGML_QUANT_SIZES[Type[name]]
    blocks = np.random.default_rng(1).integers(0, 256, (rows * columns // cells, size), dtype="u1")
    blocks[:, [first + 1 for first in WIDE_FIELDS[name][: 1 if name == "IQ4_XS" else 2]]] &= 0xBF
    return blocks


def assert_holds(program, expected, path="m.gguf"):
    _, values = program.evaluate([f'{name} = load("{path}", "{name}")' for name in expected], expected)
    for name, want in expected.items():
        assert (values[name].dtype, values[name].shape) == (want.dtype, want.shape), name
        assert values[name].tobytes() == want.tobytes(), name


def listing(program, *flags, path="m.gguf"):
    return json.loads(program.run("info", path, "--json", *flags))["tensors"]


@BOTH_ORDERS
def test_quantised_types_have_the_same_bits(program, order):
    tensors, expected = {}, {}
    for name, fields in WIDE_FIELDS.items():
        blocks = random_blocks(name, 6, 512)
        expected[name] = gguf.dequantize(blocks.reshape(2, 3, -1), Type[name])
        for first in fields if order == gguf.GGUFEndian.BIG else ():
            blocks[:, [first, first + 1]] = blocks[:, [first + 1, first]]
        tensors[name] = blocks.reshape(2, 3, -1), Type[name]
    write(program, tensors, endianess=order)
    assert_holds(program, expected)
    assert [(member["stored_type"], member["stored_bytes"]) for member in listing(program)] == [
        (name, blocks.size) for name, (blocks, _) in tensors.items()
    ]


@BOTH_ORDERS
def test_plain_types(program, order):
    plain = ["f2", "f4", "f8", "i1", "i2", "i4", "i8"]
    expected = {name: (np.arange(6).reshape(2, 3) - 2).astype(name) for name in plain}
    brain = expected["f4"].astype("bfloat16")
    write(program, expected | {"brain": (brain.view("i2"), Type.BF16)}, endianess=order)
    assert_holds(program, expected | {"brain": brain})


def test_a_type_that_is_not_read_fails_alone(program):
    write(program, {"q": (np.zeros((1, 66), "u1"), Type.IQ2_XXS), "w": np.ones(2, "f4")})
    assert "IQ2_XXS is not supported" in listing(program)[0]["error"]["message"]
    assert_holds(program, {"w": np.ones(2, "f4")})


def test_statistics_of_a_tensor_that_is_decoded_in_parts(program):
    blocks = random_blocks("Q8_0", 1030, 4096)
    blocks[-1, :2] = 0x00, 0x7E  # NaN
    write(program, {"w": (blocks.reshape(1030, -1), Type.Q8_0)})
    want = gguf.dequantize(blocks, Type.Q8_0).astype("f8")
    (found,) = listing(program, "--stats")
    assert (found["nan"], found["zeros"]) == (32, (want == 0).sum())
    assert np.float32([found["min"], found["max"]]).tolist() == [np.nanmin(want), np.nanmax(want)]
    np.testing.assert_allclose([found["mean"], found["std"]], [np.nanmean(want), np.nanstd(want)], 1e-6, 1e-6)


def test_a_split_model_opens_as_one(program):
    expected = {name: np.full(3, k, "f4") for k, name in enumerate("abc")}
    write(program, expected, split_max_tensors=1, small_first_shard=True)
    assert_holds(program, expected, "m-00001-of-00004.gguf")
    assert_holds(program, expected, ".")
    assert [member["name"] for member in listing(program, path="m-00003-of-00004.gguf")] == ["b"]

    (program.folder / "m-00003-of-00004.gguf").unlink()
    with pytest.raises(ChildProcessError, match=r"status 1\n.*m-00003-of-00004.gguf: there is no such file"):
        listing(program, path="m-00001-of-00004.gguf")


@pytest.mark.parametrize("library", LIBRARIES)
def test_exported_code_gives_the_same_values(program, library):
    blocks = random_blocks("Q4_K", 2, 256)
    write(program, {"q": (blocks, Type.Q4_K), "w": np.eye(2, 3, dtype="f2")})
    names = execute(program.export(['q = load("m.gguf", "q")', 'w = load("m.gguf", "w")'], library))
    np.testing.assert_array_equal(as_array(names["q"], library), gguf.dequantize(blocks, Type.Q4_K), strict=True)
    np.testing.assert_array_equal(as_array(names["w"], library), np.eye(2, 3, dtype="f2"), strict=True)
