#pragma once

#include <QObject>
#include <map>
#include <optional>

#include "engine/stepping/trace.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// Identifies an element by its storage and byte, so that every view of that storage finds it, whatever its layout.
struct CellRef {
    StorageId storage = 0;
    /// The position of the element's first byte. It may lie outside the storage.
    Index byte = 0;

    static CellRef atAddress(const Tensor& tensor, Index address);
    static CellRef at(const Tensor& tensor, const Coordinate& coordinate);

    /// Returns the element's address in the tensor, or nothing if that lies in another storage.
    std::optional<Index> addressIn(const Tensor& tensor) const;
    /// Returns the element's coordinate, or nothing if the tensor skips it. For a broadcast cell it is the first.
    std::optional<Coordinate> coordinateIn(const Tensor& tensor) const;

    bool operator==(const CellRef&) const = default;
};

enum class WalkOrder { AsWritten, AsRun };

/// What the user is looking at. There is one for the window, and every view reads and moves it.
/// The pointers that it gives are good until the next `operationChanged`.
class Selection : public QObject {
    Q_OBJECT

public:
    /// The results of all lines. Never null.
    const EvaluationPtr& evaluation() const { return evaluation_; }
    /// Takes new results. The chosen line stays, and so do its operation, step and picked cell if it still has them.
    void setEvaluation(EvaluationPtr evaluation);

    /// The id of the chosen line, or 0.
    LineId lineId() const { return lineId_; }
    /// The result of the chosen line. Null if none is chosen, or it has never been computed.
    const LineResultPtr& line() const { return line_; }
    /// The position of the chosen operation among those of the line, or -1 if it has none.
    int operationIndex() const;
    /// The chosen operation, or null. Its `result` may be empty.
    const Operation* operation() const;
    /// The tensor to show: the operation's result, but for a write line the whole tensor afterwards. May be null. Its
    /// values may not be stored yet: `valueAt` works anyway, and `valuesArrived` follows. For a `for` block that failed
    /// or was not run, it is the target as it stays.
    const Tensor* tensor() const;
    /// What that tensor was before it was handed over again, if it had the same shape. Else null.
    const Tensor* earlierTensor() const;
    /// Records what a line held before it got this text.
    void setEarlierTensor(const Line& line, Tensor tensor) { earlier_[line.id] = {line.text, std::move(tensor)}; }
    void forgetEarlierTensors() { earlier_.clear(); }
    /// The steps of the operation in written order. Null if it has no result.
    const Trace* trace() const { return trace_ ? &*trace_ : nullptr; }
    /// Chooses a line and an operation, by default its outermost. A choice that differs from the last starts at step 0.
    void choose(LineId line, std::optional<int> operation = std::nullopt);

    /// The chosen step. It is below `trace()->reachable()`, if the trace has any steps.
    Index step() const { return step_; }
    /// One access of the step, by its participant in the trace. Empty for the whole step.
    std::optional<int> access() const { return access_; }
    /// Chooses a step and an access, and clamps both to what there is.
    void setStep(Index step, std::optional<int> access = std::nullopt);

    WalkOrder order() const { return order_; }
    void setOrder(WalkOrder order);

    /// The line size of the Cache tab's model, by which every view counts cache lines.
    Index cacheLineBytes() const;
    /// Takes the size that the user chose. Without one, that of the default cache for the trace applies.
    void setCacheLineBytes(std::optional<Index> bytes);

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
    void cacheLineChanged();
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
    std::optional<Tensor> unchangedTarget_;
    std::map<LineId, std::pair<std::string, Tensor>> earlier_;
    Index step_ = 0;
    std::optional<int> access_;
    WalkOrder order_ = WalkOrder::AsWritten;
    std::optional<Index> cacheLineBytes_;
    std::optional<CellRef> hovered_;
    std::optional<CellRef> picked_;
};

std::optional<std::size_t> positionIn(const std::vector<Line>& lines, LineId line);

/// Returns the names that hold tensors at the end of the worksheet, oldest first.
std::vector<Evaluation::Binding> tensorBindingsOf(const Evaluation& evaluation);

/// Returns the first of stem, stem2, stem3, ... that no line binds.
std::string unusedName(const Evaluation& evaluation, const std::string& stem);

}  // namespace stridescope
