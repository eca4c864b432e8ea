#include "app/desktop/main_window.h"

#include <QCloseEvent>
#include <QMimeData>
#include <QScreen>
#include <memory>

#include "app/desktop/menus.h"
#include "widgets/common/qt_text.h"
#include "widgets/compare/compare_view.h"

namespace stridescope {
namespace {

QStringList droppedFiles(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        // QUrl::toLocalFile would lose the bytes of a name that is not UTF-8.
        const QByteArray bytes = QByteArray::fromPercentEncoding(url.path(QUrl::FullyEncoded).toUtf8());
        if (url.isLocalFile()) paths << qPath(bytes.toStdString());
    }
    return paths;
}

}  // namespace

MainWindow::MainWindow(Appearance appearance)
    : frame_(*this, workspace_.tabs(), workspace_.worksheet(), workspace_.inspectors(), appearance) {
    const std::unique_ptr<QWidget> plainTitle(frame_.worksheetDock().titleBarWidget());
    frame_.worksheetDock().setTitleBarWidget(&workspace_.dialectBar());
    setWindowIcon(QIcon(":/icons/stridescope.png"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    // The size of the decoration is not known until the window is shown.
    constexpr QSize kRoomForDecoration(8, 40);
    resize(QSize(1440, 900).boundedTo(screen()->availableSize() - kRoomForDecoration));

    addMenus({workspace_, frame_, loops_, dataFiles_, sessions_, lessons_, exporter_});
    connect(&JobFailures::instance(), &JobFailures::failed, &frame_, [this](const QString& message) {
        frame_.troubleBar().present(
            tr("%1 Some of what is shown is incomplete. Your lines are not affected.").arg(message));
    });
    // While two files are compared, an empty worksheet would only take their room.
    const auto foldWorksheet = [this] {
        const CompareView& compare = workspace_.tabs().compareView();
        frame_.setWorksheetFolded(workspace_.tabs().current() == &compare && compare.comparesFiles() &&
                                  workspace_.document().lines().empty() && !workspace_.worksheet().hasDraft());
    };
    connect(&workspace_.tabs(), &ViewTabs::currentChanged, &frame_, foldWorksheet);
    connect(&workspace_.tabs().compareView(), &CompareView::outdated, &frame_, foldWorksheet);
    connect(&workspace_.document(), &Document::worksheetChanged, &frame_, foldWorksheet);
    workspace_.worksheet().list().setFocus();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!dataFiles_.mayClose() || !sessions_.mayDiscard()) return event->ignore();
    sessions_.autosave().stop();
    lessons_.leave();
    frame_.setWorksheetFolded(false);
    frame_.remember();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFiles(*event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->acceptProposedAction();
    // A question must not hold up the program that the files came from.
    QTimer::singleShot(0, this, [this, paths = droppedFiles(*event->mimeData())] {
        for (const QString& path : paths) sessions_.open(path);
    });
}

}  // namespace stridescope
