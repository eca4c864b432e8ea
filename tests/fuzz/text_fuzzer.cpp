#include <algorithm>

#include "engine/io/file_formats.h"
#include "engine/io/readers.h"
#include "tests/fuzz/checks.h"

namespace stridescope::fuzzing {
namespace {

constexpr std::string_view kTextName = "input.csv";

Result<io::TensorFilePtr> matrixOf(std::string_view text) {
    RunControl control;
    return io::openText(kTextName, bufferOf(text), control);
}

/// Printed with tabs, as a spreadsheet's clipboard is, real numbers read back the same.
void checkReadsBack(const HeldTensor& held) {
    if (held.tensor.dtype != DType::Float64 && held.tensor.dtype != DType::Int64) return;
    const std::vector<Scalar> cells = cellsOf(held);
    const std::size_t width = held.tensor.rank() == 0 ? 1 : held.tensor.shape().back();
    std::string text;
    for (std::size_t k = 0; k < cells.size(); ++k) text += cells[k].text() + ((k + 1) % width == 0 ? "\n" : "\t");
    RunControl control;
    const Result<Tensor> again = matrixOf(text).value()->load(
        0, {.dtype = held.tensor.dtype, .decimal = '.', .skipRows = 0, .skipColumns = 0}, 1, control);
    require(again && again->shape() == held.tensor.shape(), "a printed matrix reads back with its shape");
    require(std::ranges::equal(cells, cellsOf(hold(*again, control).value()), areAlike),
            "a printed matrix reads back with its values");
}

/// What the user may say of a text, chosen by its length.
void readAsTold(const io::TensorFile& file, std::size_t choice) {
    const auto next = [&choice](std::size_t count) { return std::exchange(choice, choice / count) % count; };
    io::Reading reading;
    if (const std::size_t mark = next(3); mark > 0) reading.decimal = mark == 1 ? '.' : ',';
    if (const std::size_t rows = next(3); rows > 0) reading.skipRows = rows - 1;
    if (const std::size_t columns = next(3); columns > 0) reading.skipColumns = columns - 1;
    if (choice % 2 == 1) reading.dtype = kDTypes[choice / 2 % kDTypes.size()].dtype;
    RunControl control;
    if (const Result<Tensor> tensor = file.load(0, reading, 1, control)) cellsOf(hold(*tensor, control).value());
}

}  // namespace
}  // namespace stridescope::fuzzing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope;
    using namespace stridescope::fuzzing;
    const std::string_view text = textOf(data, size);
    if (io::formatOfContent(text, kTextName) == nullptr)
        require(!io::whyNotRead(text, kTextName).message.empty(), "a refusal has a cause");
    const Result<io::TensorFilePtr> file = matrixOf(text);
    for (const io::NamedTensor& named : checkFile(file, kTextName)) checkReadsBack(named.held);
    if (file) readAsTold(**file, size);
    return 0;
}
