# Where the reference suite's Python is installed. Sourced, not run.
source "$(dirname "${BASH_SOURCE[0]}")/../../installer/common.sh"

reference_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/stridescope/python
reference_packages=$root/tests/reference/environment.yml
onnx_packages=$root/tests/reference/onnx.yml

# Whether that prefix holds the packages that are listed now.
reference_installed() {
    cat "$reference_packages" "$onnx_packages" | cmp -s - "$reference_prefix/environment.yml"
}

report_reference_skipped() {
    say "Left out: the comparison with NumPy and PyTorch, whose Python environment is not installed."
    say "To include it, run tests/reference/install, which needs micromamba and about 2 GB."
}
