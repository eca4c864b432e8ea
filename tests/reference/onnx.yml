# What writes the ONNX files of the reference suite. It has an environment of its own, since conda-forge builds onnx
# and PyTorch against different versions of protobuf.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - onnx=1.21
