"""Tests of exported code that fail today, by cause. A listed test that passes fails the suite: remove it here."""

KNOWN_FAILURES = {
    "In PyTorch a zero remainder has the sign of the dividend.": [
        "test_export[sign_of_zero_remainder-torch]",
        "test_random_export[0.27-torch]",
    ],
    "The code computes uint64 as int64, which is wrong from 2**63 on.": [
        "test_export[magnitude_of_large_uint64-torch]",
        "test_random_export[0.55-torch]",
        "test_random_export[0.31-torch]",
        "test_reduction_export[uint64-varied-torch]",
    ],
    "In PyTorch what overflows float8_e4m3fn is not NaN.": [
        "test_export[overflow_of_float8-torch]",
        "test_random_export[0.157-torch]",
    ],
    "PyTorch raises an error for an integer divided by a zero that the code does not guard against.": [
        "test_export[division_by_computed_zero-torch]",
        "test_random_export[0.181-torch]",
    ],
}
