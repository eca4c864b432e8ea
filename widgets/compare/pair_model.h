#pragma once

#include <QAbstractTableModel>

#include "engine/compare/drift/drift_text.h"
#include "engine/compare/report.h"
#include "widgets/common/job.h"
#include "widgets/compare/compare_options.h"

namespace stridescope {

/// The two sides, opened and paired. Immutable, so it can be handed between threads.
struct PairListing {
    std::array<TensorSet, 2> sides;
    Pairing pairing;
};

/// What has been found out about all pairs together while rounding is allowed for.
struct DriftFindings {
    Drift drift;
    DriftText summary;
};

/// A row for each pair, then one for each tensor without a partner. The pairs are compared in the background, in order:
/// each cell by cell, or all together as a drift.
class PairModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { NameColumn, ErrorColumn, ResultColumn, ColumnCount };
    /// Opens one side, off the GUI thread.
    using Opener = std::function<Result<TensorSet>(RunControl&)>;

    using QAbstractTableModel::QAbstractTableModel;

    /// Opens both sides and compares their pairs. Cell by cell, a single pair is left to its viewer, which calls
    /// `setReport`.
    void start(std::array<Opener, 2> openers, const CompareOptions& options, bool allowsRounding);
    void clear();
    void setReport(int row, Result<PairReport> report);

    /// The paired sides. Null until they are open, or if `failure` says why they cannot be.
    const std::shared_ptr<const PairListing>& listing() const { return listing_; }
    const std::optional<Failure>& failure() const { return failure_; }
    /// Empty until every pair is judged, and cell by cell.
    const std::optional<DriftFindings>& drift() const { return drift_; }
    bool allowsRounding() const { return allowsRounding_; }
    /// Says how far the work on all tensors has come: "Pairing by values: 12 of 100 tensors…".
    const QString& progress() const { return progress_; }

    int pairCount() const { return static_cast<int>(reports_.size()); }
    bool isComplete() const { return listing_ && (drift_ || compared_ == pairCount()); }
    /// These return null for a row that is no pair, and the last two also while it is pending or in the other mode.
    const Pairing::Pair* pairAt(int row) const;
    const Result<PairReport>* reportAt(int row) const;
    const DriftPoint* pointAt(int row) const;
    /// The tolerance that makes a cell of this pair a mismatch. In a drift it follows from what rounding explains
    /// there.
    ToleranceChoice toleranceAt(int row) const;
    std::string nameAt(int row) const;
    bool isOnlyInSuspect(int row) const;
    /// Whether the pair is known to differ: in a cell or, in a drift, by more than rounding.
    bool differs(int row) const;
    /// Finds the nearest pair after `row`, or before it for a step of -1, that differs.
    std::optional<int> nextDifference(int row, int step = 1) const;
    /// Whether so many pairs differ cell by cell that rounding may be the cause.
    bool doMostDiffer() const { return differing_ > 2 && 2 * differing_ > pairCount(); }
    /// "3 of 15 pairs differ. 2 tensors have no partner."
    QString summary() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : ColumnCount; }
    QVariant data(const QModelIndex& index, int role) const override;

Q_SIGNALS:
    /// The model was reset with a listing or a failure.
    void listed();
    void compared(int row);
    /// The drift has arrived.
    void judged();
    void progressed();

private:
    struct Scan;

    void take(const Result<std::shared_ptr<const PairListing>>& listing);
    QString errorTextAt(int row) const;
    QString resultText(int row) const;
    QColor colourAt(const QModelIndex& index) const;
    QString toolTipAt(int row) const;

    std::shared_ptr<const PairListing> listing_;
    std::optional<Failure> failure_;
    std::vector<std::optional<Result<PairReport>>> reports_;
    std::optional<DriftFindings> drift_;
    ToleranceChoice tolerance_;
    bool allowsRounding_ = false;
    QString progress_;
    int compared_ = 0;
    int differing_ = 0;
    int unreadable_ = 0;
    Job job_{Job::Priority::Background};
};

}  // namespace stridescope
