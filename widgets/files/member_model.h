#pragma once

#include <QAbstractItemModel>

#include "engine/io/file_outline.h"
#include "engine/statistics/statistics.h"

namespace stridescope {

/// The tensors of a file with their health. It is the outline's tree while it is sorted by name and not narrowed, and
/// otherwise a flat list of whole names, so that any two tensors can come side by side.
class MemberModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Column {
        Name,
        Dtype,
        Extents,
        Bytes,
        Minimum,
        Maximum,
        Mean,
        Deviation,
        Nans,
        PositiveInfinities,
        NegativeInfinities,
        Zeros,
        Position,
        kColumns
    };

    struct Finding {
        int member = 0;
        Result<Statistics> statistics;
    };

    /// What is known of a tensor, a group or the whole file.
    struct Health {
        /// The statistics of the tensors examined so far. A group has no mean or deviation.
        Statistics statistics;
        Index examined = 0;
        /// How many tensors hold NaN or +inf, or nothing but -inf, or cannot be read. Some -inf is how attention is
        /// masked, so that is no fault.
        Index unhealthy = 0;
        /// For a tensor, why it cannot be read.
        std::string failure;
    };

    /// Lists another file, or none for null. The findings are forgotten; the order and the filter stay.
    void setOutline(std::shared_ptr<const FileOutline> outline);
    const std::shared_ptr<const FileOutline>& outline() const { return outline_; }

    void narrow(const QString& search, bool onlyUnhealthy);
    void sort(int column, Qt::SortOrder order) override;
    bool isTree() const { return sortColumn_ == Name && sortOrder_ == Qt::AscendingOrder && !isNarrowed(); }
    bool isNarrowed() const { return onlyUnhealthy_ || !search_.trimmed().isEmpty(); }

    /// Stores the statistics of some tensors, apart from those that have them already.
    void record(const std::vector<Finding>& findings);
    /// Returns the health of a node, or of the whole file for FileOutline::kRoot.
    const Health& healthOf(int node) const { return health_[node + 1]; }

    static int nodeOf(const QModelIndex& index) {
        return index.isValid() ? static_cast<int>(index.internalId()) : FileOutline::kRoot;
    }
    /// Returns the index of a node, which is invalid if the node is not listed.
    QModelIndex indexOf(int node) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return kColumns; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int column, Qt::Orientation orientation, int role) const override;

private:
    const std::vector<int>& childrenOf(int node) const { return isShownAsTree_ ? (*outline_)[node].children : list_; }
    void addFinding(int member, const Result<Statistics>& statistics);
    std::vector<int> arranged() const;
    void adopt(std::vector<int> list);
    void rearrange();

    /// Returns the number that the column sorts by, or nothing for an empty cell.
    std::optional<double> numberAt(int node, int column) const;
    QString textAt(int node, int column) const;
    QString toolTipAt(int node, int column) const;
    QVariant colourAt(int node, int column) const;

    std::shared_ptr<const FileOutline> outline_;
    /// The health of the root, and then that of each node.
    std::vector<Health> health_{1};
    QString search_;
    bool onlyUnhealthy_ = false;
    int sortColumn_ = Name;
    Qt::SortOrder sortOrder_ = Qt::AscendingOrder;

    bool isShownAsTree_ = false;
    std::vector<int> list_;
    /// For each node its place in `list_`, or -1.
    std::vector<int> listRows_;
};

}  // namespace stridescope
