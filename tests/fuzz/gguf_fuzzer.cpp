#include "engine/io/readers.h"
#include "tests/fuzz/checks.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope;
    using namespace stridescope::fuzzing;
    // Not the name of a split model, so no other file is opened.
    constexpr std::string_view kName = "input.gguf";
    RunControl control;
    checkFile(io::openGguf(kName, bufferOf(textOf(data, size)), control), kName);
    return 0;
}
