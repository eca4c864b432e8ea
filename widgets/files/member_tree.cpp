#include "widgets/files/member_tree.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

#include "widgets/common/theme.h"

namespace stridescope {

MemberTree::MemberTree(MemberModel& members) : members_(members) {
    setAccessibleName(tr("Tensors"));
    setModel(&members);
    setFrameShape(QFrame::NoFrame);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setTextElideMode(Qt::ElideMiddle);
    setSelectionMode(ExtendedSelection);
    header()->setStretchLastSection(false);
    header()->setSortIndicator(MemberModel::Name, Qt::AscendingOrder);
    setSortingEnabled(true);
    followTheme(this, [this] { fitColumns(); });

    connect(&members, &QAbstractItemModel::modelAboutToBeReset, this, &MemberTree::remember);
    connect(&members, &QAbstractItemModel::modelReset, this, &MemberTree::recall);
    connect(&members, &QAbstractItemModel::dataChanged, viewport(), qOverload<>(&QWidget::update));
    connect(this, &QTreeView::expanded, this, [this](const QModelIndex& index) { opened_.insert(nameAt(index)); });
    connect(this, &QTreeView::collapsed, this, [this](const QModelIndex& index) { opened_.erase(nameAt(index)); });
    connect(this, &QTreeView::pressed, this, &MemberTree::visit);
    connect(this, &QTreeView::doubleClicked, this, &MemberTree::membersActivated);
    connect(header(), &QHeaderView::sectionClicked, this, &QTreeView::scrollToTop);
}

void MemberTree::startAfresh() {
    constexpr std::size_t kMaxRowsOpened = 20;
    opened_.clear();
    collapseAll();
    if (!members_.outline()) return;
    const FileOutline& outline = *members_.outline();
    std::vector<int> level = outline[FileOutline::kRoot].children;
    for (std::size_t rows = level.size(); !level.empty();) {
        std::vector<int> below;
        for (const int node : level)
            below.insert(below.end(), outline[node].children.begin(), outline[node].children.end());
        rows += below.size();
        // A lone group is opened however long it is.
        const auto groups = std::ranges::count_if(level, [&](int node) { return !outline.memberAt(node); });
        if (rows > kMaxRowsOpened && groups > 1) break;
        for (const int node : level) {
            if (!outline.memberAt(node)) opened_.emplace(outline[node].name);
        }
        level = std::move(below);
    }
    chosen_.clear();
    current_.reset();
    scrolledTo_ = 0;
    recall();
}

std::vector<std::size_t> MemberTree::chosenMembers() const {
    std::vector<std::size_t> chosen;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            const int node = MemberModel::nodeOf(members_.index(row, 0, range.parent()));
            if (members_.outline()->memberAt(node)) chosen.push_back(node);
        }
    }
    std::ranges::sort(chosen);
    return chosen;
}

void MemberTree::keyPressEvent(QKeyEvent* event) {
    const QModelIndex current = currentIndex().siblingAtColumn(0);
    if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
        QTreeView::keyPressEvent(event);
        if (currentIndex().siblingAtColumn(0) != current || event->key() == Qt::Key_Space) visit(currentIndex());
        return;
    }
    if (current.isValid() && members_.hasChildren(current)) return setExpanded(current, !isExpanded(current));
    Q_EMIT membersActivated();
}

void MemberTree::visit(const QModelIndex& index) {
    const int node = MemberModel::nodeOf(index);
    if (index.isValid() && members_.outline()->memberAt(node)) Q_EMIT memberVisited(node);
}

void MemberTree::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) fitColumns();
}

std::string MemberTree::nameAt(const QModelIndex& index) const {
    return std::string((*members_.outline())[MemberModel::nodeOf(index)].name);
}

QModelIndex MemberTree::indexNamed(const std::string& name) const {
    const FileOutline& outline = *members_.outline();
    const std::optional<std::size_t> member = outline.file().find(name);
    return members_.indexOf(member ? static_cast<int>(*member) : outline.findGroup(name).value_or(FileOutline::kRoot));
}

void MemberTree::remember() {
    // Choosing rows one by one takes square time.
    constexpr std::size_t kMaxKept = 200;
    if (!members_.outline()) return;
    chosen_.clear();
    for (const std::size_t member : chosenMembers()) {
        if (chosen_.size() < kMaxKept) chosen_.push_back(members_.outline()->file().members()[member].name);
    }
    current_ = currentIndex().isValid() ? std::optional(nameAt(currentIndex())) : std::nullopt;
    scrolledTo_ = verticalScrollBar()->value();
}

void MemberTree::recall() {
    if (!members_.outline()) return;
    const FileOutline& outline = *members_.outline();
    setRootIsDecorated(members_.isTree() && outline.size() > outline[FileOutline::kRoot].tensors);
    // With a layout pending, each group is only noted as open.
    scheduleDelayedItemsLayout();
    for (const std::string& name : std::set(opened_))
        expand(members_.indexOf(outline.findGroup(name).value_or(FileOutline::kRoot)));

    const QModelIndex current = current_ ? indexNamed(*current_) : QModelIndex();
    setAutoScroll(false);
    selectionModel()->setCurrentIndex(current.isValid() ? current : members_.index(0, 0),
                                      QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    for (const std::string& name : chosen_) {
        selectionModel()->select(indexNamed(name), QItemSelectionModel::Select | QItemSelectionModel::Rows);
    }
    setAutoScroll(true);
    executeDelayedItemsLayout();
    verticalScrollBar()->setValue(scrolledTo_);
}

void MemberTree::fitColumns() {
    constexpr std::array<int, MemberModel::kColumns> kWidths{220, 112, 150, 80, 92, 92, 92, 92, 70, 70, 84, 90, 56};
    constexpr double kMaxScale = 1.2;
    const int designed = theme().px(std::accumulate(kWidths.begin(), kWidths.end(), 0));
    const double scale = std::clamp(0.97 * viewport()->width() / designed, 0.95, kMaxScale);
    int left = viewport()->width();
    for (int column = MemberModel::Dtype; column < MemberModel::kColumns; ++column) {
        setColumnWidth(column, theme().px(kWidths[column] * scale));
        left -= columnWidth(column);
    }
    setColumnWidth(MemberModel::Name, std::max(left, theme().px(kWidths[MemberModel::Name])));
}

}  // namespace stridescope
