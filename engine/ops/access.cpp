#include "engine/ops/access.h"

#include <cstring>

#include "engine/kernels/block_reader.h"
#include "engine/ops/run.h"
#include "engine/traversal/broadcast.h"
#include "engine/traversal/relayout.h"

namespace stridescope {
namespace {

/// Follows one cell through the nodes that are not stored.
class CellEvaluator {
public:
    std::optional<Scalar> at(const Tensor& tensor, Index address) {
        const Node& node = *tensor.node;
        if (address < 0 || address >= tensor.storageCount()) return std::nullopt;
        if (const StoragePtr values = node.stored()) return readCell(*values, tensor.dtype, address);
        if (nodesLeft_-- <= 0) return std::nullopt;
        if (tensor.dtype != node.dtype()) return reinterpreted(tensor, address);
        if (node.as<recipe::Pointwise>() != nullptr) return computed(node, address);
        if (node.as<recipe::Write>() != nullptr) return written(node, address);
        if (node.as<recipe::Generated>() == nullptr) return std::nullopt;
        alignas(16) std::array<std::byte, 16> bytes{};
        generate(node, address, 1, bytes.data());
        return Scalar(node.dtype(), bytes.data());
    }

private:
    std::optional<Scalar> atStep(const Tensor& operand, const Shape& shape, Index step) {
        return at(operand, broadcastLayout(operand.layout, shape).addressAt(step));
    }

    std::optional<Scalar> computed(const Node& node, Index step) {
        Program program;
        std::array<Scalar, 3> cells;
        std::vector<Program::Slot> slots;
        std::vector<const void*> inputs;
        for (const Tensor& operand : node.operands()) {
            const std::optional<Scalar> cell = atStep(operand, node.shape(), step);
            if (!cell) return std::nullopt;
            inputs.push_back((cells[slots.size()] = *cell).data());
            slots.push_back(program.addInput(operand.dtype));
        }
        appendNode(program, node, slots);
        if (program.isCopy()) return cells.front();
        alignas(16) std::array<std::byte, 16> bytes{};
        Program::Registers registers;
        program.run(inputs, bytes.data(), 1, registers);
        return Scalar(node.dtype(), bytes.data());
    }

    std::optional<Scalar> written(const Node& node, Index address) {
        const Tensor& target = node.operands().front();
        if (target.dtype != node.dtype() || mayOverlap(target.layout)) return std::nullopt;
        const std::vector<Coordinate> hits = target.layout.coordinatesAt(address);
        if (hits.empty()) return at(target, address);
        const std::optional<Scalar> cell =
            atStep(node.operands().back(), target.shape(), flatIndexOf(hits.front(), target.shape()));
        return cell ? std::optional(cell->as(target.dtype)) : std::nullopt;
    }

    std::optional<Scalar> reinterpreted(const Tensor& view, Index address) {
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

    /// Enough for any one line; it also bounds the recursion.
    int nodesLeft_ = 1000;
};

}  // namespace

Cell cellAtAddress(const Tensor& tensor, Index address) {
    if (address < 0 || address >= tensor.storageCount()) return {AccessCode::Outside};
    return {AccessCode::Inside, CellEvaluator().at(tensor, address)};
}

Cell valueAt(const Tensor& tensor, const Coordinate& coordinate) {
    if (!checkCoordinate(coordinate, tensor.shape())) return {AccessCode::Outside};
    return cellAtAddress(tensor, tensor.layout.addressOf(coordinate));
}

Cell valueAtFlat(const Tensor& tensor, Index flat) {
    if (flat < 0 || flat >= tensor.count()) return {AccessCode::Outside};
    return cellAtAddress(tensor, tensor.layout.addressAt(flat));
}

}  // namespace stridescope
