#pragma once

#include <QAbstractTableModel>

#include "engine/compare/report.h"
#include "widgets/common/job.h"

namespace stridescope {

/// The two sides, opened and paired. Immutable, so it can be handed between threads.
struct PairListing {
    std::array<TensorSet, 2> sides;
    Pairing pairing;
    std::optional<Renaming> suggestion;
    ToleranceChoice tolerance;
};

/// A row for each pair, then one for each tensor without a partner. The pairs are compared in the background, in order.
class PairModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { NameColumn, ResultColumn };
    /// Opens one side, off the GUI thread.
    using Opener = std::function<Result<TensorSet>(RunControl&)>;

    using QAbstractTableModel::QAbstractTableModel;

    /// Opens both sides and compares their pairs. A single pair is left to its viewer, which calls `setReport`.
    void start(std::array<Opener, 2> openers, PairingRules rules, ToleranceChoice tolerance);
    void clear();
    void setReport(int row, Result<PairReport> report);

    /// The paired sides. Null until they are open, or if `failure` says why they cannot be.
    const std::shared_ptr<const PairListing>& listing() const { return listing_; }
    const std::optional<Failure>& failure() const { return failure_; }

    int pairCount() const { return static_cast<int>(reports_.size()); }
    bool isComplete() const { return listing_ && compared_ == pairCount(); }
    /// Returns the report of a row. Null while it is pending, and for a row that is no pair.
    const Result<PairReport>* reportAt(int row) const;
    std::string nameAt(int row) const;
    bool isOnlyInSuspect(int row) const;
    /// Finds the nearest pair after `row`, or before it for a step of -1, that is known to differ.
    std::optional<int> nextDifference(int row, int step = 1) const;
    /// "3 of 15 pairs differ. 2 tensors have no partner."
    QString summary() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : 2; }
    QVariant data(const QModelIndex& index, int role) const override;

Q_SIGNALS:
    /// The model was reset with a listing or a failure.
    void listed();
    void compared(int row);

private:
    QString resultText(int row) const;

    std::shared_ptr<const PairListing> listing_;
    std::optional<Failure> failure_;
    std::vector<std::optional<Result<PairReport>>> reports_;
    int compared_ = 0;
    int differing_ = 0;
    int unreadable_ = 0;
    Job job_{Job::Priority::Background};
};

}  // namespace stridescope
