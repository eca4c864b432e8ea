#include "engine/origin/origin.h"

#include <algorithm>
#include <bitset>
#include <deque>
#include <map>

#include "engine/ops/node.h"
#include "engine/statistics/cell_search.h"

namespace stridescope {
namespace {

constexpr Index kMaxOriginCells = 500'000;
constexpr Index kMaxWritesPassed = 20'000'000;

bool isNotFinite(const Cell& cell) {
    return cell.value && (cell.value->isNan() || cell.value->isInfinite());
}

/// A cell of the node that last put something at an address.
struct MadeCell {
    NodePtr node;
    /// In the tensor of the node's write port.
    Coordinate walked;
};

/// Works through a queue, since a chain of cells can be as long as the worksheet.
class OriginWalk {
public:
    OriginWalk(const Evaluation& evaluation, RunControl& control) : evaluation_(evaluation), control_(control) {}

    Result<Origin> run(const OriginQuery& query) && {
        indexOperations();
        add({{query.site.line, query.site.operation + 1}, query.label, query.tensor, query.coordinate}, query.site);
        while (!pending_.empty()) {
            TRY(control_.check());
            if (std::ssize(cells_) >= kMaxOriginCells || writesPassed_ >= kMaxWritesPassed) {
                isComplete_ = false;
                break;
            }
            const Pending next = std::move(pending_.front());
            pending_.pop_front();
            TRY(expand(cells_[next.cell], next));
        }
        return Origin{.cells = {std::move_iterator(cells_.begin()), std::move_iterator(cells_.end())},
                      .isComplete = isComplete_};
    }

private:
    /// A cell whose inputs are yet to be found: those of its node, or else what lies under a view.
    struct Pending {
        int cell = 0;
        NodePtr node;
        std::vector<MadeCell> makers;
        const Operation* view = nullptr;
    };

    const Operation& operationAt(OperationSite site) const {
        return evaluation_.lines()[site.line]->operations[site.operation];
    }

    void indexOperations() {
        for (OperationSite site; site.line < evaluation_.lines().size(); ++site.line) {
            for (site.operation = 0; site.operation < std::ssize(evaluation_.lines()[site.line]->operations);
                 ++site.operation) {
                const Operation& operation = operationAt(site);
                if (!operation.result) continue;
                if (operation.kind != OperationKind::View) {
                    makers_.emplace(operation.result->node.get(), site);
                } else if (!operation.operands.empty()) {
                    views_[{operation.result->storageId(), operation.label}].push_back(site);
                }
            }
        }
    }

    /// The view that gave the tensor the label under which the query's operation reads it.
    std::optional<OperationSite> viewBehind(const OriginQuery& read) const {
        const auto found = views_.find({read.tensor.storageId(), read.label});
        if (found == views_.end()) return std::nullopt;
        const auto later = std::ranges::lower_bound(found->second, read.site);
        if (later == found->second.begin()) return std::nullopt;
        const Tensor& result = *operationAt(*(later - 1)).result;
        const bool isSame = result.layout == read.tensor.layout && result.dtype == read.tensor.dtype;
        return isSame ? std::optional(*(later - 1)) : std::nullopt;
    }

    /// Goes back through the writes, byte by byte: under another dtype, one cell may have several makers.
    std::vector<MadeCell> makersOf(const Tensor& tensor, Index address) {
        const int size = sizeOf(tensor.dtype);
        std::bitset<16> open((1U << size) - 1);
        std::vector<MadeCell> makers;
        for (NodePtr node = tensor.node; open.any(); ++writesPassed_) {
            const Port& port = node->nest().write;
            const int unit = sizeOf(port.dtype);
            for (int byte = 0; byte < size; byte += unit) {
                const std::bitset<16> covered(((1U << unit) - 1) << byte);
                if ((open & covered).none()) continue;
                const Index at = (address * size + byte) / unit;
                const std::optional<Index> step = node->previous() ? port.lastStepAt(at, port.layout.count()) : 0;
                if (!step) continue;
                makers.push_back(
                    {node, node->previous() ? coordinateOf(*step, port.layout.shape) : node->coordinateAt(at)});
                open &= ~covered;
            }
            if (node->previous()) node = node->previous();
        }
        return makers;
    }

    /// The tensor that a node's operation gave, or the plain one over it if it has no operation of its own.
    OriginQuery asMade(const MadeCell& made, const std::string& label, OperationSite reader) const {
        const auto site = makers_.find(made.node.get());
        if (site == makers_.end()) return {reader, label, Tensor::over(made.node), made.walked};
        const Operation& operation = operationAt(site->second);
        const Tensor& result = *operation.result;
        if (made.node->previous())
            return {site->second, operation.label, result, made.node->nest().write.ownCoordinate(made.walked)};
        const std::vector<Coordinate> found = result.layout.coordinatesAt(made.node->layout().addressOf(made.walked));
        if (found.empty()) return {site->second, operation.label, Tensor::over(made.node), made.walked};
        return {site->second, operation.label, result, found.front()};
    }

    /// The position of a cell that the operation at `reader` reads.
    int add(const OriginQuery& read, OperationSite reader) {
        const Tensor& tensor = read.tensor;
        const Index address = tensor.layout.addressOf(read.coordinate);
        const std::optional<OperationSite> named = viewBehind(read);
        const auto [known, isNew] = known_.try_emplace(
            {tensor.node.get(), address, tensor.dtype, named, read.label, read.coordinate}, cells_.size());
        if (!isNew) return known->second;
        const bool isInside = address >= 0 && address < tensor.storageCount();
        Pending pending{known->second, nullptr, isInside ? makersOf(tensor, address) : std::vector<MadeCell>()};
        const bool isWritten =
            std::ranges::any_of(pending.makers, [](const MadeCell& made) { return made.node->previous() != nullptr; });
        const std::optional<OperationSite> view = isWritten ? std::nullopt : named;
        if (!view && pending.makers.size() == 1) {
            const MadeCell& made = pending.makers.front();
            const OriginQuery own = asMade(made, read.label, reader);
            if (own.tensor.dtype == tensor.dtype && (isWritten || own.tensor.layout == tensor.layout))
                return known->second = addMade(made, {own.site, read.label, tensor, read.coordinate});
        }
        pending.view = view ? &operationAt(*view) : nullptr;
        append({read.label, tensor, read.coordinate, contentOf(tensor, address), view.value_or(reader), read.coordinate,
                OperationKind::View, view ? pending.view->name : "view"},
               std::move(pending));
        return known->second;
    }

    int addMade(const MadeCell& made, const OriginQuery& shown) {
        const auto [known, isNew] = made_.try_emplace({made.node.get(), made.walked}, cells_.size());
        if (!isNew) return known->second;
        const Index address = shown.tensor.layout.addressOf(shown.coordinate);
        OriginCell cell{shown.label, shown.tensor, shown.coordinate, contentOf(shown.tensor, address),
                        shown.site,  made.walked};
        cell.kind = made.node->recipe().kind();
        if (makers_.contains(made.node.get())) {
            const Operation& maker = operationAt(shown.site);
            cell.operation = maker.partOf.empty() ? maker.name : fmt::format("{} in {}", maker.name, maker.partOf);
        } else {
            // A number that a function has cast is still only a number.
            cell.tensor.isPlainNumber |= made.node->operands().empty() && made.node->shape().empty();
            cell.operation = cell.tensor.isPlainNumber ? "number" : made.node->operands().empty() ? "literal" : "copy";
        }
        if (made.node->operands().empty()) {
            cell.walked = cell.coordinate;
            cell.file = filePlaceOf(shown.tensor, address);
        }
        append(std::move(cell), {known->second, made.node});
        return known->second;
    }

    void append(OriginCell cell, Pending pending) {
        pending_.insert(isNotFinite(cell.content) ? pending_.begin() : pending_.end(), std::move(pending));
        cells_.push_back(std::move(cell));
    }

    /// A value that depends on a reduction, or on results that were evicted, is known only once it is stored.
    Cell contentOf(const Tensor& tensor, Index address) {
        const Cell cell = cellAtAddress(tensor, address);
        if (cell.value || cell.code == AccessCode::Outside) return cell;
        const Result<StoragePtr> values = materialize(tensor.node, control_);
        return values ? Cell{AccessCode::Inside, readCell(**values, tensor.dtype, address)} : cell;
    }

    /// Adds the inputs that a recipe names to one cell.
    class Collector final : public InputCollector {
    public:
        Collector(OriginWalk& walk, OriginCell& cell, const Node& node) : walk_(walk), cell_(cell), node_(node) {}

        Cell add(int read, const Coordinate& counters, std::string_view role) override {
            const std::vector<Operand>& operands = walk_.operationAt(cell_.site).operands;
            const bool isNamed = walk_.makers_.contains(&node_) && read < std::ssize(operands);
            if (cell_.inputs.empty() && cell_.kind != OperationKind::Loop) cell_.walked = counters;
            const int input = walk_.add({cell_.site, isNamed ? operands[read].label : cell_.label,
                                         node_.operands()[read], node_.nest().reads[read].ownCoordinate(counters)},
                                        cell_.site);
            cell_.inputs.push_back({input, role});
            return walk_.cells_[input].content;
        }

        void addPrevious(const Coordinate& counters) override {
            const Operation& operation = walk_.operationAt(cell_.site);
            Tensor before = *operation.result;
            before.node = node_.previous();
            const Coordinate own = node_.nest().write.ownCoordinate(counters);
            cell_.inputs.push_back(
                {walk_.add({cell_.site, operation.label, before, own}, cell_.site), "before the loop"});
        }

        Result<std::optional<Index>> findStep(int read, const Layout& steps, const CellCondition& condition) override {
            const Result<HeldTensor> held = hold(node_.operands()[read].withLayout(steps), walk_.control_);
            if (!held) return std::nullopt;
            return findCell(*held, condition, std::nullopt, SearchDirection::Forward, walk_.control_);
        }

        void markIncomplete() override { walk_.isComplete_ = false; }

    private:
        OriginWalk& walk_;
        OriginCell& cell_;
        const Node& node_;
    };

    Status expand(OriginCell& cell, const Pending& pending) {
        if (!pending.node) {
            expandView(cell, pending);
            return {};
        }
        Collector inputs(*this, cell, *pending.node);
        return pending.node->recipe().addInputs(*pending.node, Coordinate(cell.walked), inputs);
    }

    /// A view leads to the same cell of its operand; one that has left its operand's cells, straight to the storage's.
    void expandView(OriginCell& cell, const Pending& pending) {
        if (pending.view != nullptr && !pending.makers.empty()) {
            Operand operand = pending.view->operands.front();
            const bool isSameStorage =
                operand.tensor.storageId() == cell.tensor.storageId() && operand.tensor.dtype == cell.tensor.dtype;
            const std::vector<Coordinate> found =
                operand.tensor.layout.coordinatesAt(cell.tensor.layout.addressOf(cell.coordinate));
            if (isSameStorage && !found.empty()) {
                operand.tensor.node = pending.makers.front().node;
                cell.inputs.push_back({add({cell.site, operand.label, operand.tensor, found.front()}, cell.site)});
                return;
            }
        }
        for (const MadeCell& made : pending.makers)
            cell.inputs.push_back({addMade(made, asMade(made, cell.label, cell.site))});
    }

    const Evaluation& evaluation_;
    RunControl& control_;
    std::unordered_map<const Node*, OperationSite> makers_;
    std::map<std::pair<StorageId, std::string>, std::vector<OperationSite>> views_;
    std::map<std::tuple<const Node*, Index, DType, std::optional<OperationSite>, std::string, Coordinate>, int> known_;
    std::map<std::pair<const Node*, Coordinate>, int> made_;
    /// A deque, so that a cell stays put while its inputs are added.
    std::deque<OriginCell> cells_;
    std::deque<Pending> pending_;
    Index writesPassed_ = 0;
    bool isComplete_ = true;
};

/// Whether an input can hand a NaN or an infinity on. A plain number has no step of its own, so the operation that
/// takes it in is the maker.
bool passesOn(const OriginCell::Input& input, const OriginCell& from) {
    return input.role != "mask" && input.role != "index" && !from.tensor.isPlainNumber && isNotFinite(from.content);
}

/// Finds the earliest cell that made the NaN or the infinity in this one.
std::optional<int> birthIn(const std::vector<OriginCell>& cells, int cell) {
    if (!isNotFinite(cells[cell].content)) return std::nullopt;
    const bool isNan = cells[cell].content.value->isNan();
    std::optional<int> born;
    std::vector<bool> isSeen(cells.size());
    for (std::vector<int> stack{cell}; !stack.empty();) {
        const int at = stack.back();
        stack.pop_back();
        bool inherits = false;
        for (const OriginCell::Input& input : cells[at].inputs) {
            const OriginCell& from = cells[input.cell];
            if (!passesOn(input, from) || from.content.value->isNan() != isNan) continue;
            inherits = true;
            if (!isSeen[input.cell]) stack.push_back(input.cell);
            isSeen[input.cell] = true;
        }
        if (!inherits && (!born || cells[at].site < cells[*born].site)) born = at;
    }
    return born;
}

}  // namespace

Result<Origin> originOf(const Evaluation& evaluation, const OriginQuery& query, RunControl& control) {
    TRY(checkCoordinate(query.coordinate, query.tensor.shape()));
    Origin origin = TRY(OriginWalk(evaluation, control).run(query));
    origin.born = birthIn(origin.cells, 0);
    if (!origin.born || !origin.cells[*origin.born].content.value->isNan()) return origin;
    for (const OriginCell::Input& input : origin.cells[*origin.born].inputs) {
        const OriginCell& from = origin.cells[input.cell];
        if (!origin.infinityBorn && passesOn(input, from) && from.content.value->isInfinite())
            origin.infinityBorn = birthIn(origin.cells, input.cell);
    }
    return origin;
}

}  // namespace stridescope
