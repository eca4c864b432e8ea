#include "widgets/common/selection.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/cache/cache.h"

namespace stridescope {

CellRef CellRef::atAddress(const Tensor& tensor, Index address) {
    // A stride can lead further outside a storage than a count of bytes reaches.
    const Index furthest = kLargestIndex / sizeOf(tensor.dtype);
    return {tensor.storageId(), std::clamp(address, -furthest, furthest) * sizeOf(tensor.dtype)};
}

CellRef CellRef::at(const Tensor& tensor, const Coordinate& coordinate) {
    return atAddress(tensor, tensor.layout.addressOf(coordinate));
}

std::optional<Index> CellRef::addressIn(const Tensor& tensor) const {
    if (tensor.storageId() != storage) return std::nullopt;
    return byte / sizeOf(tensor.dtype);
}

std::optional<Coordinate> CellRef::coordinateIn(const Tensor& tensor) const {
    const std::optional<Index> address = addressIn(tensor);
    if (!address) return std::nullopt;
    std::vector<Coordinate> found = tensor.layout.coordinatesAt(*address);
    if (found.empty()) return std::nullopt;
    return std::move(found.front());
}

void Selection::setEvaluation(EvaluationPtr evaluation) {
    const LineResultPtr before = line_;
    const std::optional<CellRef> pickedBefore = picked_;
    const std::optional<Coordinate> coordinate = picked_ && tensor() ? picked_->coordinateIn(*tensor()) : std::nullopt;
    const Index stepBefore = step_;
    evaluation_ = std::move(evaluation);

    if (evaluation_->find(lineId_) != before) {
        resolve();
        // A line that is computed again has a new storage, in which the picked cell is found by its coordinate.
        if (coordinate && tensor() && tensor()->storageId() != picked_->storage) {
            picked_.reset();
            if (checkCoordinate(*coordinate, tensor()->shape())) picked_ = CellRef::at(*tensor(), *coordinate);
        }
        Q_EMIT operationChanged();
    }
    Q_EMIT evaluationChanged();
    if (step_ != stepBefore) Q_EMIT stepChanged();
    if (picked_ != pickedBefore) Q_EMIT pickChanged();
}

int Selection::operationIndex() const {
    return line_ ? inner_.value_or(static_cast<int>(line_->operations.size()) - 1) : -1;
}

const Operation* Selection::operation() const {
    const int index = operationIndex();
    return index < 0 ? nullptr : &line_->operations[index];
}

const Tensor* Selection::tensor() const {
    if (!line_) return nullptr;
    if (!inner_ && line_->tensor()) return line_->tensor();
    if (unchangedTarget_) return &*unchangedTarget_;
    return operation() && operation()->result ? &*operation()->result : nullptr;
}

const Tensor* Selection::earlierTensor() const {
    const auto found = earlier_.find(lineId_);
    if (found == earlier_.end() || !tensor() || tensor() != line_->tensor()) return nullptr;
    const auto& [text, earlier] = found->second;
    return text == line_->text && earlier.shape() == tensor()->shape() ? &earlier : nullptr;
}

void Selection::choose(LineId line, std::optional<int> operation) {
    const bool isOutermost = line_ && operation == static_cast<int>(line_->operations.size()) - 1;
    if (line == lineId_ && (operation == inner_ || (!inner_ && isOutermost))) return;
    const bool stepMoves = step_ != 0 || access_;
    lineId_ = line;
    inner_ = operation;
    step_ = 0;
    access_.reset();
    resolve();
    Q_EMIT operationChanged();
    if (stepMoves) Q_EMIT stepChanged();
}

void Selection::resolve() {
    line_ = evaluation_->find(lineId_);
    if (line_ && inner_ && (*inner_ < 0 || *inner_ + 1 >= std::ssize(line_->operations))) inner_.reset();
    trace_.reset();
    if (operation() && operation()->result) trace_.emplace(*operation());
    unchangedTarget_.reset();
    if (trace_ && trace_->loop() != nullptr && line_->failure)
        unchangedTarget_.emplace(*operation()->result).node = operation()->result->node->previous();
    // While a line has a typing mistake it has no steps, and the step waits for the correction.
    if (trace_) clampStep();
}

void Selection::clampStep() {
    step_ = std::clamp<Index>(step_, 0, std::max<Index>(trace_ ? trace_->reachable() - 1 : 0, 0));
    const int accesses = trace_ ? static_cast<int>(trace_->reads().size()) + (trace_->written() ? 1 : 0) : 0;
    if (access_ && (*access_ < 0 || *access_ >= accesses)) access_.reset();
}

void Selection::setStep(Index step, std::optional<int> access) {
    const auto before = std::pair(std::exchange(step_, step), std::exchange(access_, access));
    clampStep();
    if (before != std::pair(step_, access_)) Q_EMIT stepChanged();
}

void Selection::setOrder(WalkOrder order) {
    if (std::exchange(order_, order) != order) Q_EMIT orderChanged();
}

Index Selection::cacheLineBytes() const {
    return cacheLineBytes_.value_or(CacheGeometry::defaultFor(trace_ ? trace_->total() : 0).lineBytes);
}

void Selection::setCacheLineBytes(std::optional<Index> bytes) {
    if (std::exchange(cacheLineBytes_, bytes) != bytes) Q_EMIT cacheLineChanged();
}

void Selection::hover(const std::optional<CellRef>& cell) {
    if (hovered_ == cell) return;
    hovered_ = cell;
    Q_EMIT hoverChanged();
}

void Selection::pick(const std::optional<CellRef>& cell) {
    if (picked_ == cell) return;
    picked_ = cell;
    Q_EMIT pickChanged();
}

std::optional<std::size_t> positionIn(const std::vector<Line>& lines, LineId line) {
    const auto found = std::ranges::find(lines, line, &Line::id);
    return found == lines.end() ? std::nullopt : std::optional<std::size_t>(found - lines.begin());
}

std::vector<Evaluation::Binding> tensorBindingsOf(const Evaluation& evaluation) {
    std::vector<Evaluation::Binding> bindings = evaluation.bindingsBefore(evaluation.lines().size());
    std::erase_if(bindings,
                  [](const auto& binding) { return !binding.value || !binding.value->template as<Tensor>(); });
    return bindings;
}

std::string unusedName(const Evaluation& evaluation, const std::string& stem) {
    std::unordered_set<std::string_view> taken;
    for (const LineResultPtr& line : evaluation.lines()) taken.insert(line->names.begin(), line->names.end());
    std::string name = stem;
    for (int suffix = 2; taken.contains(name); ++suffix) name = stem + std::to_string(suffix);
    return name;
}

}  // namespace stridescope
