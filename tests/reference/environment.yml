# What the reference suite and the checks of its Python need. `tests/reference/install` installs it.
# The known failures depend on the minor versions of NumPy and PyTorch.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.5
  - pytorch-cpu=2.13
  - ml_dtypes=0.5
  - safetensors=0.8
  - pytest=9
  - ruff=0.16
  - mypy=1
