#include "widgets/files/member_model.h"

#include <algorithm>
#include <array>

#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

void MemberModel::setOutline(std::shared_ptr<const FileOutline> outline) {
    beginResetModel();
    outline_ = std::move(outline);
    health_.assign(1 + (outline_ ? outline_->size() : 0), {});
    for (int member = 0; outline_ && outline_->memberAt(member); ++member) {
        if (const std::optional<Failure>& failure = outline_->memberAt(member)->failure)
            addFinding(member, Failed(*failure));
    }
    adopt(arranged());
    endResetModel();
}

void MemberModel::narrow(const QString& search, bool onlyUnhealthy) {
    search_ = search;
    onlyUnhealthy_ = onlyUnhealthy;
    rearrange();
}

void MemberModel::sort(int column, Qt::SortOrder order) {
    sortColumn_ = std::max<int>(column, Name);
    sortOrder_ = order;
    rearrange();
}

void MemberModel::record(const std::vector<Finding>& findings) {
    for (const auto& [member, statistics] : findings) addFinding(member, statistics);
    if (onlyUnhealthy_ || (sortColumn_ >= Minimum && sortColumn_ <= Zeros)) rearrange();
    // It stands for the rows inside the groups too, which would take thousands of signals.
    if (rowCount() > 0) Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, kColumns - 1));
}

void MemberModel::addFinding(int member, const Result<Statistics>& statistics) {
    if (healthOf(member).examined > 0) return;
    const Statistics found = statistics.value_or(Statistics());
    const bool isMaskedAtMost = found.finite() > 0 && found.nans + found.positiveInfinities == 0;
    const bool isUnhealthy = statistics ? found.finite() < found.count && !isMaskedAtMost
                                        : statistics.error().kind != FailureKind::UnsupportedDtype;
    health_[member + 1] = {found, 1, isUnhealthy ? 1 : 0, statistics ? "" : statistics.error().message};
    for (int node = member; node != FileOutline::kRoot;) {
        node = (*outline_)[node].parent;
        Health& group = health_[node + 1];
        ++group.examined;
        group.unhealthy += isUnhealthy ? 1 : 0;
        Statistics& sum = group.statistics;
        sum.count += found.count;
        sum.nans += found.nans;
        sum.positiveInfinities += found.positiveInfinities;
        sum.negativeInfinities += found.negativeInfinities;
        sum.zeros += found.zeros;
        if (!found.minimum) continue;
        if (!sum.minimum || found.minimum->toDouble() < sum.minimum->toDouble()) sum.minimum = found.minimum;
        if (!sum.maximum || found.maximum->toDouble() > sum.maximum->toDouble()) sum.maximum = found.maximum;
    }
}

std::vector<int> MemberModel::arranged() const {
    if (!outline_ || isTree()) return {};
    std::vector<int> members = outline_->matching(search_.toStdString());
    if (onlyUnhealthy_) std::erase_if(members, [this](int member) { return healthOf(member).unhealthy == 0; });
    const bool isRising = sortOrder_ == Qt::AscendingOrder;
    if (sortColumn_ == Name) {
        if (!isRising) std::ranges::reverse(members);
        return members;
    }
    // Those without a number come last, either way.
    std::vector<double> keys(outline_->size());
    for (const int member : members) {
        const std::optional<double> number = numberAt(member, sortColumn_);
        keys[member] = number ? (isRising ? *number : -*number) : HUGE_VAL;
    }
    std::ranges::stable_sort(members, {}, [&](int member) { return keys[member]; });
    return members;
}

void MemberModel::adopt(std::vector<int> list) {
    isShownAsTree_ = outline_ && isTree();
    list_ = std::move(list);
    listRows_.assign(outline_ ? outline_->size() : 0, -1);
    for (int row = 0; row < std::ssize(list_); ++row) listRows_[list_[row]] = row;
}

void MemberModel::rearrange() {
    std::vector<int> list = arranged();
    if (!outline_ || (list == list_ && isTree() == isShownAsTree_)) return;
    beginResetModel();
    adopt(std::move(list));
    endResetModel();
}

QModelIndex MemberModel::indexOf(int node) const {
    if (node == FileOutline::kRoot) return {};
    const int row = isShownAsTree_ ? (*outline_)[node].row : listRows_[node];
    return row < 0 ? QModelIndex() : createIndex(row, 0, node);
}

QModelIndex MemberModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, childrenOf(nodeOf(parent))[row]) : QModelIndex();
}

QModelIndex MemberModel::parent(const QModelIndex& index) const {
    return index.isValid() && isShownAsTree_ ? indexOf((*outline_)[nodeOf(index)].parent) : QModelIndex();
}

int MemberModel::rowCount(const QModelIndex& parent) const {
    if (parent.isValid() && (!isShownAsTree_ || parent.column() != 0)) return 0;
    return static_cast<int>(childrenOf(nodeOf(parent)).size());
}

std::optional<double> MemberModel::numberAt(int node, int column) const {
    if (column == Position) return outline_->memberAt(node) ? std::optional(node + 1) : std::nullopt;
    const io::Member* member = outline_->memberAt(node);
    if (member && member->failure) return std::nullopt;
    if (column == Bytes) return (*outline_)[node].bytes;
    if (member && column == Dtype) return static_cast<int>(member->dtype);
    if (member && column == Extents) return countOf(member->shape);

    // Until a group is through, only the faults found so far are worth showing.
    const Health& health = healthOf(node);
    const Statistics& found = health.statistics;
    const bool isKnown = health.examined == (*outline_)[node].tensors && health.failure.empty();
    if (column >= Nans && column <= NegativeInfinities) {
        const Index count = std::array{found.nans, found.positiveInfinities, found.negativeInfinities}[column - Nans];
        if (count > 0 || isKnown) return count;
    }
    if (!isKnown) return std::nullopt;
    if (column == Zeros) return found.zeros;
    if (column == Minimum && found.minimum) return found.minimum->toDouble();
    if (column == Maximum && found.maximum) return found.maximum->toDouble();
    if (column == Mean) return found.mean;
    return column == Deviation ? found.deviation : std::nullopt;
}

QString MemberModel::textAt(int node, int column) const {
    const io::Member* member = outline_->memberAt(node);
    const Health& health = healthOf(node);
    if (column == Name) {
        const std::string_view name = isShownAsTree_ ? outline_->labelOf(node) : member->name;
        const std::string tie = member && member->tie ? "  (" + member->tie->text() + ")" : "";
        return qText(std::string(name.substr(0, name.size() - (member ? 0 : 1))) + tie).replace(u'\n', u'↵');
    }
    if (column == Extents && !member) return qCount((*outline_)[node].tensors, "tensor");
    if (column == Extents && !health.failure.empty())
        return health.unhealthy > 0 ? tr("cannot be read") : tr("unsupported dtype");
    const std::optional<double> number = numberAt(node, column);
    if (!number) {
        const bool isAwaited = health.examined < (*outline_)[node].tensors && column >= Minimum && column <= Zeros;
        return isAwaited ? QStringLiteral("·") : QString();
    }
    switch (column) {
        case Dtype: return qText(member->typeText()) + (member->assumption.empty() ? "" : "?");
        case Extents: return qTuple(member->shape);
        case Bytes: return qText(bytesText((*outline_)[node].bytes));
        case Zeros:
            return *number > 0 && health.statistics.zeros == health.statistics.count
                       ? tr("all")
                       : qGrouped(health.statistics.zeros);
        case Nans:
        case PositiveInfinities:
        case NegativeInfinities:
        case Position: return qGrouped(static_cast<Index>(*number));
        default:
            return QString::number(*number, 'g', *number == std::floor(*number) && std::abs(*number) < 1e7 ? 7 : 4);
    }
}

QString MemberModel::toolTipAt(int node, int column) const {
    const Statistics& found = healthOf(node).statistics;
    const io::Member* member = outline_->memberAt(node);
    if (column == Name) return qText((*outline_)[node].name);
    if (!healthOf(node).failure.empty()) return qText(healthOf(node).failure);
    const std::optional<double> number = numberAt(node, column);
    if (!number) return {};
    switch (column) {
        case Dtype: return qText(member->assumption);
        case Extents: return qTuple(member->shape) + ", " + qCount(countOf(member->shape), "cell");
        case Bytes: return qCount((*outline_)[node].bytes, "byte");
        case Minimum: return qText(found.minimum->text());
        case Maximum: return qText(found.maximum->text());
        case Mean:
        case Deviation: return qText(Scalar(*number).text());
        case Position: return {};
        default: return tr("%1 of %2").arg(qGrouped(static_cast<Index>(*number)), qCount(found.count, "cell"));
    }
}

QVariant MemberModel::colourAt(int node, int column) const {
    const Health& health = healthOf(node);
    const bool isCount = column >= Nans && column <= Zeros;
    const double number = numberAt(node, column).value_or(0);
    if ((column == Nans || column == PositiveInfinities) && number > 0) return theme().failure;
    if (health.unhealthy > 0 && (column == Name || (column == Extents && !health.failure.empty())))
        return theme().failure;
    const bool isQuiet =
        (isCount && number == 0) || column == Position || (column == Extents && !outline_->memberAt(node));
    return isQuiet || !health.failure.empty() ? theme().muted : QVariant();
}

QVariant MemberModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    switch (role) {
        case Qt::DisplayRole: return textAt(nodeOf(index), index.column());
        case Qt::ToolTipRole: return plainToolTip(toolTipAt(nodeOf(index), index.column()));
        case Qt::ForegroundRole: return colourAt(nodeOf(index), index.column());
        case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
        case Qt::BackgroundRole:
            return healthOf(nodeOf(index)).unhealthy > 0 ? theme().tint(theme().failure, 0.08) : QVariant();
        default: return {};
    }
}

QVariant MemberModel::headerData(int column, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole)
        return QVariant::fromValue((column < Bytes ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    if (role == Qt::ToolTipRole && column >= Minimum && column <= Deviation) return tr("Of the finite cells");
    if (role == Qt::ToolTipRole && column == NegativeInfinities) return tr("Usually a mask, so not unhealthy");
    if (role == Qt::ToolTipRole && column == Position) return tr("The place in the file's own order");
    if (role != Qt::DisplayRole) return {};
    return QStringList{tr("Name"), tr("Dtype"), tr("Shape"), tr("Size"), tr("Min"),   tr("Max"), tr("Mean"),
                       tr("Std"),  tr("NaN"),   tr("+inf"),  tr("−inf"), tr("Zeros"), tr("No.")}
        .value(column);
}

}  // namespace stridescope
