#include "widgets/files/file_browser.h"

#include <QCheckBox>
#include <QComboBox>
#include <QCoreApplication>
#include <QElapsedTimer>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QVBoxLayout>

#include "engine/execution/executor.h"
#include "engine/statistics/member_statistics.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/files/member_tree.h"

namespace stridescope {
namespace {

using Findings = std::vector<MemberModel::Finding>;

/// Reports in batches, and before each large tensor, so that nothing known waits for it.
void examineMembers(const io::TensorFile& file, const std::vector<int>& members, RunControl& control,
                    const std::function<void(Findings)>& report) {
    constexpr qint64 kBatchMs = 250;
    constexpr Index kLargeBytes = Index{512} << 20;
    const int workers = defaultWorkers();
    Findings batch;
    QElapsedTimer clock;
    clock.start();
    for (const int member : members) {
        if (!batch.empty() && (clock.hasExpired(kBatchMs) || file.members()[member].bytes() > kLargeBytes)) {
            report(std::exchange(batch, {}));
            clock.restart();
        }
        batch.push_back({member, statisticsOf(file, member, workers, control)});
        if (control.isCancelled()) return;
    }
    report(std::move(batch));
}

}  // namespace

FileBrowser::FileBrowser()
    : members_(new MemberModel), tree_(new MemberTree(*members_)), remark_(makeParagraph(tr("Remark"))), watch_([this] {
          const bool isWatched = listing_ && isVisible() && !reading_.isRunning();
          return isWatched ? ChangeWatch::Stamps{{listing_->path, listing_->stamp}} : ChangeWatch::Stamps();
      }) {
    setRole(this, TextRole::Panel);
    members_->setParent(tree_);
    remark_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    remark_->setMargin(theme().px(6));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(makeBar());
    column->addWidget(tree_, 1);
    column->addWidget(remark_);
    setFocusProxy(search_);

    connect(&watch_, &ChangeWatch::changed, this, &FileBrowser::read);
    connect(tree_, &MemberTree::membersActivated, this, &FileBrowser::load);
    connect(tree_, &MemberTree::memberVisited, this,
            [this](int member) { Q_EMIT previewRequested(*listing_, member); });
    connect(tree_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &FileBrowser::describe);
    describe();
}

QWidget* FileBrowser::makeBar() {
    files_ = new QComboBox;
    files_->setAccessibleName(tr("File"));
    files_->setPlaceholderText(tr("No file"));
    files_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    search_ = new QLineEdit;
    search_->setAccessibleName(tr("Search"));
    search_->setPlaceholderText(tr("Search by name"));
    search_->setClearButtonEnabled(true);
    search_->installEventFilter(this);
    onlyUnhealthy_ = new QCheckBox(tr("Only unhealthy"));
    onlyUnhealthy_->setToolTip(tr("Tensors that hold NaN, +inf or nothing but −inf, or cannot be read"));
    summary_ = makeLabel({}, TextRole::Caption);
    summary_->setAccessibleName(tr("Summary"));
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    load_ = new QPushButton(tr("Load"));
    load_->setToolTip(tr("Add a line for each chosen tensor (Enter)"));
    auto* close = new QPushButton(tr("Hide"));

    auto* bar = new QWidget;
    auto* row = new QHBoxLayout(bar);
    followTheme(row, [row] {
        row->setContentsMargins(theme().px(10), theme().px(5), theme().px(10), theme().px(5));
        row->setSpacing(theme().px(10));
    });
    row->addWidget(makeLabel(tr("File"), TextRole::Heading));
    row->addWidget(files_, 6);
    row->addWidget(search_, 3);
    row->addWidget(onlyUnhealthy_);
    row->addWidget(summary_, 8);
    row->addWidget(load_);
    row->addWidget(close);

    connect(files_, &QComboBox::activated, this, [this] { read(pathOf(files_->currentData().toString())); });
    connect(search_, &QLineEdit::textChanged, this, &FileBrowser::narrow);
    connect(onlyUnhealthy_, &QCheckBox::toggled, this, &FileBrowser::narrow);
    connect(load_, &QPushButton::clicked, this, &FileBrowser::load);
    connect(close, &QPushButton::clicked, this, &FileBrowser::closeRequested);
    return bar;
}

void FileBrowser::offer(const std::filesystem::path& path) {
    if (files_->findData(qPath(path)) >= 0) return;
    // Two dumps often have one name, in two folders.
    files_->addItem(tr("%1 (in %2)").arg(qPath(path.filename()), qPath(path.parent_path().filename())), qPath(path));
    files_->setItemData(files_->count() - 1, plainToolTip(qPath(path)), Qt::ToolTipRole);
    if (!listing_ && isVisible() && !reading_.isRunning()) read(path);
}

void FileBrowser::reload() {
    if (listing_ && !reading_.isRunning()) read(listing_->path);
}

void FileBrowser::read(const std::filesystem::path& path) {
    reading_.start([path](RunControl& control) { return FileListing::read(path, control); },
                   [this](FileListing listing) { present(std::move(listing)); });
}

void FileBrowser::present(FileListing listing) {
    const bool isAnother = !listing_ || listing_->path != listing.path;
    listing_ = std::move(listing);
    reading_.cancel();
    examining_.cancel();
    offer(listing_->path);
    files_->setCurrentIndex(files_->findData(qPath(listing_->path)));
    members_->setOutline(listing_->outline.value_or(nullptr));
    if (isAnother) tree_->startAfresh();
    Q_EMIT isAnother ? previewDismissed() : listedAgain();
    examine();
    describe();
}

void FileBrowser::examine() {
    const std::shared_ptr<const FileOutline>& outline = members_->outline();
    if (!outline || !isVisible()) return;
    std::vector<int> awaited = outline->matching({});
    std::erase_if(awaited, [this](int member) { return members_->healthOf(member).examined > 0; });
    if (awaited.empty()) return;
    examining_.startReporting<Findings>(
        [outline, awaited = std::move(awaited)](RunControl& control, const auto& report) {
            examineMembers(outline->file(), awaited, control, report);
        },
        [this](const Findings& findings) {
            members_->record(findings);
            describe();
        });
}

void FileBrowser::narrow() {
    members_->narrow(search_->text(), onlyUnhealthy_->isChecked());
    tree_->scrollTo(tree_->currentIndex());
    describe();
}

void FileBrowser::load() {
    std::vector<std::size_t> chosen = tree_->chosenMembers();
    const std::shared_ptr<const FileOutline> outline = members_->outline();
    // A line for one that cannot be read is worth having only if an argument can fix it.
    std::erase_if(chosen, [&](std::size_t member) {
        return outline->file().members()[member].failure && outline->file().members()[member].alternatives.empty();
    });
    if (!chosen.empty()) Q_EMIT loadRequested(listing_->path, outline->file(), chosen);
}

QString FileBrowser::summary() const {
    if (!members_->outline()) return {};
    const FileOutline::Node& all = (*members_->outline())[FileOutline::kRoot];
    const MemberModel::Health& health = members_->healthOf(FileOutline::kRoot);
    QStringList parts{qCount(all.tensors, "tensor"), qText(bytesText(all.bytes))};
    if (members_->isNarrowed()) parts[0] = tr("%1 of %2").arg(qGrouped(members_->rowCount()), parts[0]);
    if (health.unhealthy > 0) parts << tr("%1 unhealthy").arg(qGrouped(health.unhealthy));
    if (health.examined < all.tensors) {
        parts << tr("%1 still to examine").arg(qGrouped(all.tensors - health.examined));
    } else if (health.unhealthy == 0) {
        parts << (health.statistics.negativeInfinities > 0 ? tr("no NaN or +inf") : tr("no NaN or infinity"));
    }
    return parts.join(" · ");
}

void FileBrowser::describe() {
    const int node = MemberModel::nodeOf(tree_->currentIndex());
    const io::Member* member = members_->outline() ? members_->outline()->memberAt(node) : nullptr;
    std::string failure = member ? members_->healthOf(node).failure : "";
    if (failure.empty() && members_->outline() && members_->outline()->file().damage())
        failure = members_->outline()->file().damage()->message;
    if (listing_ && !listing_->outline) failure = listing_->outline.error().message;
    QString remark = qText(failure.empty() && member ? member->assumption : failure);
    if (!listing_) remark = tr("Open or drop a file of tensors, or a folder of .npy files, to list them here.");
    remark_->setText(remark);
    remark_->setVisible(!remark.isEmpty());
    setRole(remark_, failure.empty() ? TextRole::Caption : TextRole::Failure);
    summary_->setText(summary());
    load_->setEnabled(member != nullptr && (!member->failure || !member->alternatives.empty()));
}

QSize FileBrowser::sizeHint() const {
    return {theme().px(900), std::min(theme().px(300), window()->height() * 3 / 10)};
}

void FileBrowser::showEvent(QShowEvent* /*event*/) {
    if (!listing_ && files_->count() > 0) read(pathOf(files_->itemData(files_->count() - 1).toString()));
    examine();
}

void FileBrowser::hideEvent(QHideEvent* event) {
    // A window that is merely minimized goes on.
    if (event->spontaneous()) return;
    examining_.cancel();
    Q_EMIT previewDismissed();
}

void FileBrowser::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Escape) return QWidget::keyPressEvent(event);
    Q_EMIT previewDismissed();
}

bool FileBrowser::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::KeyPress) return false;
    const QList<int> keysOfTheList{Qt::Key_Up,       Qt::Key_Down,   Qt::Key_PageUp,
                                   Qt::Key_PageDown, Qt::Key_Return, Qt::Key_Enter};
    if (!keysOfTheList.contains(static_cast<QKeyEvent*>(event)->key())) return false;
    QCoreApplication::sendEvent(tree_, event);
    event->accept();
    return true;
}

}  // namespace stridescope
