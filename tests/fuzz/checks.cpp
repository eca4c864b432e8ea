#include "tests/fuzz/checks.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "engine/ops/access.h"

namespace stridescope::fuzzing {
namespace {

class ExactBuffer final : public Buffer {
public:
    explicit ExactBuffer(std::string_view content) : content_(content.begin(), content.end()) {}
    std::span<const std::byte> bytes() const override { return std::as_bytes(std::span(content_)); }

private:
    std::vector<char> content_;
};

void checkNamesFile(const Failure& failure, std::string_view name) {
    require(failure.message.find(name) != std::string::npos, "a failure names the file");
}

std::optional<HeldTensor> checkedLoad(const io::TensorFile& file, std::size_t position, const io::Reading& reading,
                                      bool isCompressed) {
    constexpr Index kMaxCellsRead = Index{1} << 16;
    RunControl control;
    const io::Member member = file.describe(position, reading, control).value();
    const Result<Tensor> tensor = file.load(position, reading, 1, control);
    if (!tensor) {
        checkNamesFile(tensor.error(), file.path().string());
        require(member.failure || isCompressed || reading != io::Reading() ||
                    tensor.error().kind == FailureKind::CapacityExceeded,
                "a member that is listed as sound loads");
        return std::nullopt;
    }
    require(!member.failure, "a member that is listed as broken does not load");
    require(tensor->dtype == member.dtype && tensor->shape() == member.shape, "a member loads as it was described");
    HeldTensor held = hold(*tensor, control).value();
    // A broadcast view may have any number of cells, of which the last lies furthest into the storage.
    if (tensor->count() > kMaxCellsRead) {
        require(valueAtFlat(*tensor, tensor->count() - 1).value.has_value(), "the last cell can be read");
        return held;
    }
    const std::vector<Scalar> cells = cellsOf(held);
    require(cells.empty() || areAlike(cells.back(), valueAtFlat(*tensor, tensor->count() - 1).value.value()),
            "a cell is the same when it is read alone");
    return held;
}

}  // namespace

void require(bool holds, std::string_view property) {
    if (holds) return;
    fmt::print(stderr, "It does not hold that {}.\n", property);
    std::abort();
}

BufferPtr bufferOf(std::string_view content) {
    return std::make_shared<ExactBuffer>(content);
}

std::vector<Scalar> cellsOf(const HeldTensor& held) {
    const Index count = held.tensor.count();
    if (count == 0) return {};
    BlockReader reader = held.reader();
    const auto* bytes = static_cast<const std::byte*>(reader.read(0, count));
    std::vector<Scalar> cells;
    cells.reserve(count);
    for (Index k = 0; k < count; ++k) cells.emplace_back(held.tensor.dtype, bytes + k * sizeOf(held.tensor.dtype));
    return cells;
}

bool areAlike(const Scalar& first, const Scalar& second) {
    return first == second || (first.isNan() && second.isNan());
}

std::vector<io::NamedTensor> checkFile(const Result<io::TensorFilePtr>& file, std::string_view name,
                                       bool isCompressed) {
    if (!file) {
        checkNamesFile(file.error(), name);
        return {};
    }
    std::vector<io::NamedTensor> loaded;
    for (std::size_t position = 0; position < (*file)->members().size(); ++position) {
        const io::Member& member = (*file)->members()[position];
        require((*file)->find(member.name) == position, "a member is found by its name");
        if (const auto held = checkedLoad(**file, position, {}, isCompressed)) loaded.push_back({member.name, *held});
        for (const io::Reading& reading : member.alternatives) checkedLoad(**file, position, reading, isCompressed);
    }
    return loaded;
}

void checkRoundTrip(const std::vector<io::NamedTensor>& tensors, Writer write, Opener open, std::string_view name) {
    if (tensors.empty()) return;
    RunControl control;
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::tmpfile(), std::fclose);
    require(write(stream.get(), tensors, control).has_value(), "what was read can be written");
    std::string content(std::ftell(stream.get()), '\0');
    require(std::fseek(stream.get(), 0, SEEK_SET) == 0 &&
                std::fread(content.data(), 1, content.size(), stream.get()) == content.size(),
            "the temporary file can be read");

    const std::vector<io::NamedTensor> again = checkFile(open(name, bufferOf(content), control), name);
    require(again.size() == tensors.size(), "every written tensor loads");
    for (const auto& [member, held] : again) {
        const auto original = std::ranges::find(tensors, member, &io::NamedTensor::name);
        require(original != tensors.end() && original->held.tensor.shape() == held.tensor.shape(),
                "names and shapes survive a round trip");
        const auto widened = [dtype = held.tensor.dtype](const Scalar& cell) { return cell.as(dtype); };
        require(std::ranges::equal(cellsOf(original->held), cellsOf(held), areAlike, widened),
                "values survive a round trip");
    }
}

}  // namespace stridescope::fuzzing
