# What the reference suite and the checks of its Python need. `tests/reference/install` installs it.
# Strides and dtypes are compared with those of these minor versions.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.5
  - pytorch-cpu=2.13
  - ml_dtypes=0.5
  - einops=0.8
  - safetensors=0.8
  - gguf=0.17
  - h5py=3
  - pillow=12
  - scipy=1
  - tifffile=2026
  - ipykernel=7
  - pip
  - setuptools
  - pytest=9
  - selenium=4
  - deno=2
  - ruff=0.16
  - mypy=1
