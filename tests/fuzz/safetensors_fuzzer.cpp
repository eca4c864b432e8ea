#include "engine/io/formats.h"
#include "tests/fuzz/checks.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope;
    using namespace stridescope::fuzzing;
    constexpr std::string_view kName = "input.safetensors";
    const Opener open = [](const std::filesystem::path& path, const BufferPtr& content) {
        RunControl control;
        return io::openSafetensors(path, content, control);
    };
    const auto tensors = checkFile(open(kName, bufferOf(textOf(data, size))), kName);
    checkRoundTrip(tensors, io::writeSafetensors, open, kName);
    return 0;
}
