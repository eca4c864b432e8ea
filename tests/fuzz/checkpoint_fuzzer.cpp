#include "engine/io/readers.h"
#include "tests/fuzz/checks.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope;
    using namespace stridescope::fuzzing;
    constexpr std::string_view kName = "input.pt";
    const std::string_view content = textOf(data, size);
    RunControl control;
    if (io::holdsCheckpoint(content))
        checkFile(io::openCheckpoint(kName, bufferOf(content), control), kName, content.starts_with("PK"));
    return 0;
}
