#include <fstream>

#include "engine/io/readers.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/scratch_folder.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope;
    using namespace stridescope::fuzzing;
    static const std::filesystem::path kModel = [] {
        std::ofstream(scratchFolder() / "data") << "the external data of the model";
        return scratchFolder() / "input.onnx";
    }();
    RunControl control;
    // Varints count as compressed, since they are counted only when they are loaded.
    checkFile(io::openOnnx(kModel, bufferOf(textOf(data, size)), control), "input.onnx", true);
    for (const std::filesystem::path& part : io::externalDataOfOnnx(kModel, textOf(data, size)))
        require(part.lexically_normal().string().starts_with(scratchFolder().string()), "no path leaves the folder");
    return 0;
}
