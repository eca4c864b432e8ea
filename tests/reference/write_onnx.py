"""Writes ONNX files into the current folder, and what onnx reads from them. It runs in onnx.yml's Python."""

import pickle
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WIDENED = {"int4": "i1", "int2": "i1", "uint4": "u1", "uint2": "u1"} | dict.fromkeys(
    ["float8_e4m3fnuz", "float8_e5m2fnuz", "float4_e2m1fn", "float8_e8m0fnu"], "f4"
)
random = np.random.default_rng(0)


def values_of(tensor):
    values = numpy_helper.to_array(tensor)
    return values.astype(WIDENED.get(values.dtype.name, values.dtype))


def every_type():
    """Each type as raw bytes and as a list, in an odd number of cells. A type of a byte or less has every value."""
    for name, number in TensorProto.DataType.items():
        if name in ("UNDEFINED", "STRING"):
            continue
        dtype = helper.tensor_dtype_to_np_dtype(number)
        bits = {"BOOL": 1, "INT2": 2, "UINT2": 2, "INT4": 4, "UINT4": 4, "FLOAT4E2M1": 4}.get(name, 8)
        codes = np.arange(259) % 2**bits if dtype.itemsize == 1 else random.integers(0, 256, 259 * dtype.itemsize)
        values = codes.astype("u1").view(dtype).reshape(7, 37)
        yield numpy_helper.from_array(values, f"raw {name}")
        yield helper.make_tensor(f"listed {name}", number, values.shape, values)
    yield numpy_helper.from_array(np.float32(2.5), "scalar")
    yield helper.make_tensor("empty", TensorProto.INT64, (0, 3), [])


def graph_of(nodes=(), tensors=(), **options):
    return helper.make_graph(nodes, "g", [], [], tensors, **options)


def constant(name, **value):
    return helper.make_node("Constant", [], [name], **value)


def counted(name, count):
    return numpy_helper.from_array(np.arange(count, dtype="f4") * 10, name)


def nested_model():
    inner = helper.make_node("Loop", [], [], body=graph_of(tensors=[counted("deep", 2)]))
    branch = helper.make_node("If", [], [], then_branch=graph_of([inner], [counted("w", 3)]))
    branch.attribute.append(helper.make_attribute("else_branch", graph_of(tensors=[counted("w", 4)])))
    sparse = helper.make_sparse_tensor(counted("sparse", 1), numpy_helper.from_array(np.array([2])), [5])
    nodes = [
        constant("tensor", value=counted("ignored", 5)),
        constant("float", value_float=1.5),
        constant("floats", value_floats=[1.5, -2]),
        constant("int", value_int=-7),
        constant("ints", value_ints=[-1, 2**40]),
        constant("string", value_string="a"),
        constant("sparse constant", sparse_value=sparse),
        helper.make_node("ConstantOfShape", [], ["filled"], value=counted("", 1)),
        branch,
    ]
    tensors = [counted("w#2", 6), helper.make_tensor("words", TensorProto.STRING, [1], [b"a"])]
    function = helper.make_function("d", "f", [], [], [constant("local", value=counted("", 7))], [])
    return helper.make_model(graph_of(nodes, tensors, sparse_initializer=[sparse]), functions=[function])


def pointing_at(name, **entries):
    tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=[2], data_location=TensorProto.EXTERNAL)
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=value)
    return tensor


types = helper.make_model(graph_of(tensors=list(every_type())), producer_name="onnx-test")
Path("types.pkl").write_bytes(pickle.dumps({tensor.name: values_of(tensor) for tensor in types.graph.initializer}))
onnx.save(types, "types.onnx")
Path("model/data").mkdir(parents=True)
onnx.save(types, "model/external.onnx", save_as_external_data=True, location="data/weights", size_threshold=0)
onnx.save(nested_model(), "nested.onnx")
onnx.save_tensor(counted("", 3), "input_0.pb")

Path("outside").write_bytes(bytes(8))
Path("model/pointer").write_text("version https://git-lfs.github.com/spec/v1\n")
Path("model/two").write_bytes(np.float32([0, 10]).tobytes())
astray = [
    pointing_at("up", location="../outside"),
    pointing_at("round", location="data/../../outside"),
    pointing_at("absolute", location=str(Path("outside").resolve())),
    pointing_at("absent", location="absent"),
    pointing_at("past", location="data/weights", offset="1000000"),
    pointing_at("negative", location="data/weights", offset="-8"),
    pointing_at("short", location="data/weights", length="4"),
    pointing_at("pointer", location="pointer"),
    pointing_at("unmeasured", location="./two", length="0"),
    counted("sound", 2),
]
Path("model/astray.onnx").write_bytes(helper.make_model(graph_of(tensors=astray)).SerializeToString())
