"""Tests of exported code that fail today, by cause. A listed test that passes fails the suite: remove it here."""

KNOWN_FAILURES = {
    "The code uses row-major strides on an array that the library left transposed.": [
        "test_export[diagonal_of_transposed_result-numpy]",
        "test_export[unfold_of_transposed_result-numpy]",
        "test_export[expand_of_transposed_result-numpy]",
        "test_export[flip_of_transposed_result-torch]",
        "test_random_export[0.55-torch]",
        "test_random_export[0.114-torch]",
        "test_random_export[0.141-torch]",
        "test_random_export[0.196-torch]",
    ],
    "A write through a negative step that selects one cell goes to a flipped copy, and is lost.": [
        "test_export[write_to_one_cell_by_negative_step-torch]",
        "test_random_export[0.26-torch]",
        "test_random_export[0.75-torch]",
        "test_random_export[0.83-torch]",
        "test_random_export[0.84-torch]",
        "test_random_export[0.135-torch]",
        "test_random_export[0.145-torch]",
    ],
    "An update of overlapping windows is applied once for each window.": [
        "test_export[update_of_overlapping_windows-torch]",
    ],
    "Every flipped name is made again after each write.": [
        "test_code_grows_linearly[torch]",
    ],
    "The code loads every member of the file, and NumPy lacks bfloat16.": [
        "test_float32_member_beside_bfloat16[numpy]",
    ],
    "In PyTorch a zero remainder has the sign of the dividend.": [
        "test_export[sign_of_zero_remainder-torch]",
        "test_random_export[0.27-torch]",
    ],
    "The code computes uint64 as int64, which is wrong from 2**63 on.": [
        "test_export[magnitude_of_large_uint64-torch]",
        "test_random_export[0.87-torch]",
        "test_reduction_export[uint64-varied-torch]",
    ],
    "In PyTorch what overflows float8_e4m3fn is not NaN.": [
        "test_export[overflow_of_float8-torch]",
        "test_random_export[0.157-torch]",
    ],
    "PyTorch raises an error for an integer divided by a zero that the code does not guard against.": [
        "test_export[division_by_computed_zero-torch]",
        "test_random_export[0.28-torch]",
        "test_random_export[0.181-torch]",
    ],
}
