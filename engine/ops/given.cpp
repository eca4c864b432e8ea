#include "engine/ops/given.h"

#include <cstring>

#include "engine/ops/run.h"

namespace stridescope {

Pass recipe::Given::plan(const Node& node) const {
    return Pass::unfused(node);
}

Result<StoragePtr> recipe::Given::run(Run& run) const {
    return run.node.stored();
}

namespace ops {
namespace {

NodePtr givenNode(StoragePtr values, const Shape& shape, int workers, std::optional<FileOrigin> file) {
    Node::Description description{.recipe = std::make_unique<recipe::Given>(std::move(file)),
                                  .nest = nestFilling(shape, values->dtype(), {}, values->plan()),
                                  .workers = workers};
    return std::make_shared<Node>(std::move(description), std::move(values));
}

}  // namespace

Tensor stored(StoragePtr values, Layout layout, int workers, std::optional<FileOrigin> file) {
    const Shape shape = layout.isRowMajor() ? layout.shape : Shape{values->count()};
    return Tensor::over(givenNode(std::move(values), shape, workers, std::move(file))).withLayout(std::move(layout));
}

Result<Tensor> literal(const std::vector<Scalar>& cells, const Shape& shape, DType dtype, int workers) {
    const Index count = TRY(checkedCount(shape));
    const Index size = sizeOf(dtype);
    auto buffer = TRY(ResultBuffer::allocate(count * size));
    for (Index k = 0; k < count; ++k) std::memcpy(buffer->data() + k * size, cells[k].as(dtype).data(), size);
    return stored(std::make_shared<Storage>(dtype, count, std::move(buffer)), Layout::rowMajor(shape), workers);
}

Result<Tensor> plainNumber(const Scalar& number) {
    Tensor tensor = TRY(literal({number}, {}, number.dtype(), 1));
    tensor.isPlainNumber = true;
    return tensor;
}

Tensor detached(Tensor tensor, StoragePtr values, std::optional<FileOrigin> file) {
    tensor.node = givenNode(std::move(values), tensor.node->shape(), tensor.node->workers(), std::move(file));
    return tensor;
}

}  // namespace ops
}  // namespace stridescope
