#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/ops/loop.h"
#include "engine/worksheet/interpreter.h"
#include "engine/worksheet/step_value.h"

namespace stridescope {

/// Lowers a `for` block to one operation. What is the same at every step is evaluated once, as in any line. The rest of
/// the right side is evaluated once too, over stand-ins for its cells and counters, so that it follows the dialect's
/// rules; the operations that this makes are then read back as the statement.
class LoopLowering {
public:
    LoopLowering(Interpreter& interpreter, const Statement& block);

    /// Returns the named tensor over its new version. The derivation lists those of the reads, and then the target's.
    Result<Argument> run();

private:
    /// A cell as it is written. A subscript that is a cell itself is one of its `indices`.
    struct WrittenCell {
        const Expression* whole = nullptr;
        Argument tensor;
        std::vector<Layout> positions;
        std::vector<WrittenCell> indices;
        /// Of an index: the axis that it is the subscript of.
        int axis = 0;
    };

    // loop_lowering.cpp
    Status findTarget();
    Result<WrittenCell> cellOf(const Expression& expression);
    Status addSubscript(WrittenCell& cell, const Expression& item);
    /// Lists the reads of its indices, and returns the access to the cell itself.
    ops::LoopAccess accessOf(const WrittenCell& cell);
    StepValue addRead(const WrittenCell& cell);
    /// Gives each cell, counter and constant of an expression its value.
    Status findLeaves(const Expression& expression);
    std::vector<LoopStatement::Fragment> fragments() const;
    Result<Argument> finish(const WrittenCell& target, const ops::LoopAccess& written);

    // loop_subscripts.cpp
    std::optional<int> counterOf(const Expression& expression) const;
    bool mentionsCounter(const Expression& expression) const;
    /// Whether it names the target's memory for more than its shape.
    bool mentionsTarget(const Expression& expression);
    bool varies(const Expression& expression) { return mentionsCounter(expression) || mentionsTarget(expression); }
    Result<Layout> affineOf(const Expression& expression);
    Result<Layout> extremeOf(const Expression& call);
    /// `left * leftFactor + right * rightFactor`
    Result<Layout> combined(const Layout& left, Index leftFactor, const Layout& right, Index rightFactor) const;
    Layout constantOf(Index number) const { return {extents_, Strides(extents_.size()), number}; }
    Reach reachOf(Layout affine) const;
    Status addLoop(const LoopHead& head);

    // loop_statement.cpp
    Result<StepValue> valueOf(const Expression& expression);
    Result<StepValue> operatorValue(std::string_view sign, std::vector<StepValue> operands, TextSpan span);
    Result<StepValue> callValue(const Expression& call);
    Result<std::optional<StepValue>> pythonCallValue(const Expression& call, std::vector<StepValue> arguments);
    Result<StepExpression> statementValue(const StepValue& target);
    Dialect typingOf(std::span<const StepValue> values) const;

    Failed notOffered(TextSpan span, std::string_view construct, std::string_view advice = {}) const;

    Interpreter& interpreter_;
    CallContext& context_;
    const Statement& block_;
    /// 1 for the loops that are not lowered yet.
    Shape extents_;
    LoopStatement statement_;
    StorageId target_ = 0;
    std::vector<ops::LoopAccess> reads_;
    std::vector<DerivationPtr> derivations_;
    /// Where a library would compute a step differently.
    std::vector<std::string> differences_;
    std::map<const Expression*, StepValue> leaves_;
    /// Where the cells and the counters stand in the right side, from left to right.
    std::vector<std::pair<TextSpan, LoopStatement::Fragment>> marks_;
};

}  // namespace stridescope
