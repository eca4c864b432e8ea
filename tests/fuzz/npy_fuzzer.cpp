#include "engine/io/readers.h"
#include "tests/fuzz/checks.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope;
    using namespace stridescope::fuzzing;
    constexpr std::string_view kName = "input.npy";
    RunControl control;
    const auto tensors = checkFile(io::openNpy(kName, bufferOf(textOf(data, size)), control), kName);
    checkRoundTrip(tensors, io::writeNpy, io::openNpy, kName);
    return 0;
}
