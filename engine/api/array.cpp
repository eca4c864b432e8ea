#include "stridescope/array.h"

#include <algorithm>

#include "engine/api/bridge.h"
#include "engine/core/text.h"
#include "engine/execution/executor.h"
#include "engine/io/tensor_file.h"
#include "engine/ops/given.h"
#include "engine/statistics/statistics.h"
#include "engine/storage/memory.h"

namespace stridescope {
namespace {

Result<Array> arrayOfBytes(std::string_view dtypeName, const Shape& shape, std::span<const std::byte> cells) {
    const std::optional<DType> dtype = dtypeNamed(dtypeName);
    if (!dtype) return fail(FailureKind::UnsupportedDtype, "There is no dtype '{}'.", dtypeName);
    const Index count = TRY(checkedCount(shape));
    if (const Index bytes = saturatedProduct(count, sizeOf(*dtype)); bytes != std::ssize(cells)) {
        return fail(FailureKind::InvalidShape, "A {} array of shape {} has {} bytes, not {}.", dtypeName,
                    tupleText(shape), bytes, cells.size());
    }
    auto buffer = TRY(ResultBuffer::allocate(std::ssize(cells)));
    std::ranges::copy(cells, buffer->data());
    const Encoding encoding{.hasLooseBools = *dtype == DType::Bool};
    const auto storage = std::make_shared<Storage>(*dtype, count, std::move(buffer), 0, encoding);
    return ArrayAccess::arrayOf({ops::stored(storage, Layout::rowMajor(shape), defaultWorkers()), storage});
}

}  // namespace

Array::Array(std::string_view dtype, const Extents& shape, std::span<const std::byte> cells)
    : Array(orThrow(arrayOfBytes(dtype, shape, cells))) {}

std::string_view Array::dtype() const {
    return nameOf(state_->tensor.dtype);
}

const Array::Extents& Array::shape() const {
    return state_->tensor.shape();
}

const Array::Extents& Array::strides() const {
    return state_->tensor.layout.strides;
}

std::int64_t Array::offset() const {
    return state_->tensor.layout.offset;
}

double Array::at(const Extents& coordinate) const {
    const Tensor& tensor = state_->tensor;
    orThrow(checkCoordinate(coordinate, tensor.shape()));
    const Scalar cell = readCell(*state_->storage, tensor.dtype, tensor.layout.addressOf(coordinate));
    orThrow(state_->storage->checkIntact());
    return cell.toDouble();
}

std::vector<std::byte> Array::bytes() const {
    orThrow(memory::checkFits(state_->tensor.bytes()));
    std::vector<std::byte> cells(state_->tensor.bytes());
    state_->reader().readInto(cells.data(), 0, state_->tensor.count());
    orThrow(state_->storage->checkIntact());
    return cells;
}

ArrayHealth Array::health() const {
    RunControl control;
    const Statistics found = orThrow(statisticsOf(*state_, control));
    const auto numberOf = [](const std::optional<Scalar>& cell) {
        return cell ? std::optional(cell->toDouble()) : std::nullopt;
    };
    return {found.nans, found.infinities(), found.zeros, numberOf(found.minimum), numberOf(found.maximum),
            found.mean, found.deviation};
}

Arrays loadArrays(const std::filesystem::path& path) {
    const io::TensorFilePtr file = orThrow(io::TensorFile::open(path));
    if (file->damage()) orThrow(Status(Failed(*file->damage())));
    RunControl control;
    Arrays arrays;
    for (std::size_t member = 0; member < file->members().size(); ++member) {
        const Tensor tensor = orThrow(file->load(member, defaultWorkers(), control));
        arrays.emplace(file->members()[member].name, ArrayAccess::arrayOf(orThrow(hold(tensor, control))));
    }
    return arrays;
}

void saveArrays(const std::filesystem::path& path, const Arrays& arrays) {
    RunControl control;
    std::vector<io::NamedTensor> tensors;
    tensors.reserve(arrays.size());
    for (const auto& [name, array] : arrays) tensors.push_back({name, ArrayAccess::heldBy(array)});
    orThrow(io::saveTensors(path, tensors, control));
}

}  // namespace stridescope
