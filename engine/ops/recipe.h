#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "engine/core/cell_condition.h"
#include "engine/kernels/program.h"
#include "engine/ops/access.h"
#include "engine/storage/storage.h"

namespace stridescope {

struct Pass;
struct Run;

/// What an operation is called in labels and in JSON. How it walks its tensors is in its LoopNest, not here.
enum class OperationKind {
    /// A new storage from no operands, built or loaded.
    Build,
    /// A new layout over the operand's storage. A line that only names a tensor is one too. It makes no node.
    View,
    /// A new storage with the operand's values: clone, contiguous, a reshape that must copy, a cast, bands, gather.
    Copy,
    Pointwise,
    Select,
    Reduction,
    Write,
    Product,
    Scan,
    /// A copy of the cells that indices name.
    Lookup,
    /// Several tensors, copied piece by piece into one.
    Assembly,
    /// Indices that were found in the operand: those that sort it, or those of its cells that are not zero.
    Search,
    /// A `for` block: a write whose loops and their order are given by its text.
    Loop,
};

/// Whether it makes the next version of a storage that exists already.
constexpr bool writesInPlace(OperationKind kind) {
    return kind == OperationKind::Write || kind == OperationKind::Loop;
}

/// What one step of a nest computes from the cells that it reads.
struct Formula {
    /// What the reads are cast to first. The mask of a select is cast to bool.
    DType operandType = DType::Float32;
    /// Applied to the reads. Without one, the step's value is its only read.
    std::optional<kernels::Op> op;
    /// If set, a step combines its value with the running result instead of replacing it.
    std::optional<kernels::Op> combiner;
    /// Whether the running result is in the end divided by the number of its steps, as for a mean.
    bool dividesByCount = false;
    /// Whether the result is the position of the extreme among the steps, and not its value.
    bool findsPosition = false;
    /// Whether the running result of every step is kept, as in a scan, and not only the last.
    bool keepsEveryStep = false;

    /// Whether several steps go into each cell of the result.
    bool reduces() const { return combiner && !keepsEveryStep; }
    /// The dtype that the kernels compute in.
    DType computeType() const;
    /// Appends the kernel calls of a step, all but the combiner, and returns the slot of its value.
    Program::Slot appendTo(Program& program, std::span<const Program::Slot> reads, DType resultType) const;
    /// Returns the result that a running result stands for after so many steps.
    Scalar finish(const Scalar& running, Index steps) const;
    /// Returns the read that a select takes for this mask. Empty for any other formula, and for an unknown mask.
    std::optional<int> chosenRead(const std::optional<Scalar>& mask) const;
};

/// Collects the cells that one cell was computed from. A `read` is a position in the nest's read ports.
class InputCollector {
public:
    virtual ~InputCollector() = default;

    /// Adds the cell that is read at these loop counters, and returns it.
    virtual Cell add(int read, const Coordinate& counters, std::string_view role) = 0;
    /// Adds the cell that is written at these loop counters, as the previous version of the storage has it.
    virtual void addPrevious(const Coordinate& counters) = 0;
    /// Finds the first row-major step of a layout over a read's storage whose cell meets the condition.
    virtual Result<std::optional<Index>> findStep(int read, const Layout& steps, const CellCondition& condition) = 0;
    /// Records that there are more inputs than were added.
    virtual void markIncomplete() = 0;
};

/// How the values of a node are made. Each recipe has one file, with the functions that make its nodes. Every member
/// is pure virtual, so a recipe that leaves one out does not compile.
class Recipe {
public:
    virtual ~Recipe() = default;

    virtual OperationKind kind() const = 0;
    virtual Formula formula() const = 0;
    /// Plans the pass that computes the node.
    virtual Pass plan(const Node& node) const = 0;
    /// Computes the whole storage, by the pass of the run.
    virtual Result<StoragePtr> run(Run& run) const = 0;
    /// Computes one cell of the storage. Empty if that would take more than a moment.
    virtual std::optional<Scalar> cellAt(const Node& node, Index address, CellEvaluator& cells) const = 0;
    /// Names the cells that the one at this coordinate of the write port's tensor was computed from.
    virtual Status addInputs(const Node& node, const Coordinate& cell, InputCollector& inputs) const = 0;
};

}  // namespace stridescope
