#pragma once

#include <QObject>
#include <optional>

#include "engine/stepping/trace.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// One element, named so that every tensor over its storage knows it, whatever its layout and dtype.
struct CellRef {
    StorageId storage = 0;
    /// Of the element's first byte. It may lie outside the storage.
    Index byte = 0;

    static CellRef atAddress(const Tensor& tensor, Index address);
    static CellRef at(const Tensor& tensor, const Coordinate& coordinate);

    /// Empty if the tensor lies in another storage.
    std::optional<Index> addressIn(const Tensor& tensor) const;
    /// Empty too if the tensor skips this element. Of the many coordinates of a stretched cell, the first.
    std::optional<Coordinate> coordinateIn(const Tensor& tensor) const;

    bool operator==(const CellRef&) const = default;
};

enum class WalkOrder { AsWritten, AsRun };

/// What the user is looking at. There is one for the window, and every view reads and moves it.
/// The pointers that it gives are good until the next `operationChanged`.
class Selection : public QObject {
    Q_OBJECT

public:
    /// Never null.
    const EvaluationPtr& evaluation() const { return evaluation_; }
    /// Keeps the line, and the operation, step and picked coordinate as far as the line still has them.
    void setEvaluation(EvaluationPtr evaluation);

    /// 0 if none is chosen.
    LineId lineId() const { return lineId_; }
    /// Null if none is chosen, or it has yet to be computed for the first time.
    const LineResultPtr& line() const { return line_; }
    /// A position in the line's operations, or -1 if it has none.
    int operationIndex() const;
    /// Null if the line has none. Its `result` may be empty.
    const Operation* operation() const;
    /// What to show: the operation's result, but for a write line the whole tensor afterwards. May be null.
    /// Its values may not be stored yet: `valueAt` answers anyway, and `valuesArrived` follows.
    const Tensor* tensor() const;
    /// The operation's written order. Null if it has no result.
    const Trace* trace() const { return trace_ ? &*trace_ : nullptr; }
    /// Without `operation`, the line's outermost. Goes to step 0, unless that is already chosen.
    void choose(LineId line, std::optional<int> operation = std::nullopt);

    /// Below `trace()->reachable()`, if the trace has any steps.
    Index step() const { return step_; }
    /// One access of the step, counted as LogEntry::participant is. Empty for the whole step.
    std::optional<int> access() const { return access_; }
    /// Clamps both.
    void setStep(Index step, std::optional<int> access = std::nullopt);

    WalkOrder order() const { return order_; }
    void setOrder(WalkOrder order);

    const std::optional<CellRef>& hovered() const { return hovered_; }
    const std::optional<CellRef>& picked() const { return picked_; }
    void hover(const std::optional<CellRef>& cell);
    void pick(const std::optional<CellRef>& cell);

Q_SIGNALS:
    void evaluationChanged();
    /// Another line or operation was chosen, or the chosen one was computed again.
    void operationChanged();
    /// The chosen operation was materialized, so it has stored values and a record of its run.
    void valuesArrived();
    void stepChanged();
    void orderChanged();
    void hoverChanged();
    void pickChanged();

private:
    void resolve();
    void clampStep();

    EvaluationPtr evaluation_ = std::make_shared<const Evaluation>();
    LineId lineId_ = 0;
    LineResultPtr line_;
    std::optional<int> inner_;
    std::optional<Trace> trace_;
    Index step_ = 0;
    std::optional<int> access_;
    WalkOrder order_ = WalkOrder::AsWritten;
    std::optional<CellRef> hovered_;
    std::optional<CellRef> picked_;
};

/// `stem` if no line binds it, else the first of stem2, stem3, ... that none does.
std::string unusedName(const Evaluation& evaluation, const std::string& stem);

}  // namespace stridescope
