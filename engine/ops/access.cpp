#include "engine/ops/access.h"

#include <cstring>

#include "engine/kernels/block_reader.h"
#include "engine/ops/node.h"

namespace stridescope {

std::optional<Scalar> CellEvaluator::at(const Tensor& tensor, Index address) {
    const Node& node = *tensor.node;
    if (address < 0 || address >= tensor.storageCount()) return std::nullopt;
    if (const StoragePtr values = node.stored()) return readCell(*values, tensor.dtype, address);
    if (nodesLeft_-- <= 0) return std::nullopt;
    return tensor.dtype == node.dtype() ? node.recipe().cellAt(node, address, *this) : reinterpreted(tensor, address);
}

std::optional<Scalar> CellEvaluator::reinterpreted(const Tensor& view, Index address) {
    const Tensor whole = Tensor::over(view.node);
    const int size = sizeOf(view.dtype);
    const int ownSize = sizeOf(whole.dtype);
    std::array<std::byte, 16> bytes{};
    for (int done = 0; done < size; done += ownSize) {
        const Index byte = address * size + done;
        const std::optional<Scalar> cell = at(whole, byte / ownSize);
        if (!cell) return std::nullopt;
        std::memcpy(&bytes[done], cell->data() + byte % ownSize, std::min(size, ownSize));
    }
    return view.dtype == DType::Bool ? Scalar(bytes[0] != std::byte{0}) : Scalar(view.dtype, bytes.data());
}

Cell cellAtAddress(const Tensor& tensor, Index address) {
    if (address < 0 || address >= tensor.storageCount()) return {AccessCode::Outside};
    return {AccessCode::Inside, CellEvaluator().at(tensor, address)};
}

Cell valueAt(const Tensor& tensor, const Coordinate& coordinate) {
    if (!checkCoordinate(coordinate, tensor.shape())) return {AccessCode::Outside};
    return cellAtAddress(tensor, tensor.layout.addressOf(coordinate));
}

bool isReadInPlace(const Tensor& tensor) {
    const StoragePtr storage = tensor.node->stored();
    return storage ? BlockReader::isClean(*storage, tensor.dtype) : !tensor.plan();
}

Status readSteps(const Tensor& tensor, const StoragePtr& values, Index first, Index count, std::byte* out) {
    if (values) {
        BlockReader(*values, tensor.dtype, tensor.layout).readInto(out, first, count);
        return values->checkIntact();
    }
    for (Index step = 0; step < count; ++step) {
        const Cell cell = valueAtFlat(tensor, first + step);
        if (!cell.value) return fail(FailureKind::InvalidArgument, "These values cannot be computed.");
        std::memcpy(out + step * sizeOf(tensor.dtype), cell.value->data(), sizeOf(tensor.dtype));
    }
    return {};
}

Cell valueAtFlat(const Tensor& tensor, Index flat) {
    if (flat < 0 || flat >= tensor.count()) return {AccessCode::Outside};
    return cellAtAddress(tensor, tensor.layout.addressAt(flat));
}

}  // namespace stridescope
