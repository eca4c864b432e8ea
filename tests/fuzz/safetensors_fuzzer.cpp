#include "engine/io/readers.h"
#include "tests/fuzz/checks.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope;
    using namespace stridescope::fuzzing;
    constexpr std::string_view kName = "input.safetensors";
    RunControl control;
    const auto tensors = checkFile(io::openSafetensors(kName, bufferOf(textOf(data, size)), control), kName);
    checkRoundTrip(tensors, io::writeSafetensors, io::openSafetensors, kName);
    return 0;
}
