#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QFileDialog>
#include <QMenu>
#include <QVBoxLayout>

#include "app/desktop/forms/forms.h"
#include "app/desktop/live_files.h"
#include "app/desktop/main_window.h"
#include "app/desktop/matrix_paste.h"
#include "app/desktop/recent_files.h"
#include "app/desktop/view_tabs.h"
#include "widgets/common/qt_text.h"
#include "widgets/files/assumption_bar.h"
#include "widgets/files/file_browser.h"

namespace stridescope {

void MainWindow::addFileTools() {
    auto* assumptions = new AssumptionBar(selection_);
    connect(assumptions, &AssumptionBar::rewriteRequested, this,
            [this](LineId line, const QString& text) { rewriteLine(line, text, 0); });
    static_cast<QBoxLayout*>(tabs_->layout())->insertWidget(1, assumptions);

    liveFiles_ = new LiveFiles(runner_, selection_, *tabs_);
    liveFiles_->setParent(tabs_);
    connect(liveFiles_, &LiveFiles::noticed, this, &MainWindow::say);

    matrixPaste_ = new MatrixPaste(*this);
    matrixPaste_->setParent(tabs_);
    connect(matrixPaste_, &MatrixPaste::failed, &tensorFiles_, &TensorFiles::failed);
    connect(matrixPaste_, &MatrixPaste::spelled, this, [this](const QString& expression) {
        addLines(qText(unusedName(*selection_.evaluation(), "pasted")) + " = " + expression);
        tabs_->showView("values");
    });

    connect(&tensorFiles_, &TensorFiles::foundBareValues, this, &MainWindow::openRaw);
    addFileBrowser();
}

void MainWindow::addFileBrowser() {
    auto* browser = new FileBrowser;
    filesDock_ = addDock("filesDock", tr("Files"), browser, Qt::BottomDockWidgetArea);
    // The browser's own bar serves as the title.
    filesDock_->titleBarWidget()->deleteLater();
    filesDock_->setTitleBarWidget(new QWidget);
    filesDock_->hide();
    connect(browser, &FileBrowser::closeRequested, filesDock_, &QWidget::hide);
    connect(filesDock_->toggleViewAction(), &QAction::triggered, browser, [browser](bool isShown) {
        if (isShown) browser->setFocus();
    });
    connect(&tensorFiles_, &TensorFiles::listed, browser, [this, browser](const FileListing& listing) {
        browser->present(listing);
        filesDock_->show();
        browser->setFocus();
    });
    connect(browser, &FileBrowser::loadRequested, &tensorFiles_, &TensorFiles::load);
    connect(&selection_, &Selection::operationChanged, browser, [this, browser] {
        if (!selection_.tensor() || selection_.line()->text.find("load_raw") != std::string::npos) return;
        for (const std::filesystem::path& path : selection_.line()->files) browser->offer(absolutePathOf(qPath(path)));
    });
}

void MainWindow::addFileSources(QMenu& menu) {
    menu.addAction(tr("Open &folder…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O, this, [this] {
        const QString path =
            QFileDialog::getExistingDirectory(this, tr("Open a folder of .npy files"), recent::folder());
        if (!path.isEmpty()) tensorFiles_.open(path);
    });
    menu.addAction(tr("Open raw &bytes…"), this, [this] {
        const QString path = QFileDialog::getOpenFileName(this, tr("Open raw bytes"), recent::folder());
        if (!path.isEmpty()) openRaw(path);
    });
    menu.addAction(tr("&Paste as tensor"), Qt::CTRL | Qt::SHIFT | Qt::Key_V, this,
                   [this] { matrixPaste_->paste(QApplication::clipboard()->text()); });
    QAction* reload = menu.addAction(tr("Re&load files when they change"), liveFiles_, &LiveFiles::setReloadsUnasked);
    reload->setCheckable(true);
    reload->setChecked(liveFiles_->reloadsUnasked());
}

void MainWindow::openRaw(const QString& path) {
    LineForm* form = makeRawForm(formContext(), path, tensorFiles_.pathAsWritten(pathOf(path)));
    openForm(form);
    connect(form, &QDialog::accepted, this, [this, path] { Q_EMIT tensorFiles_.opened(path); });
}

}  // namespace stridescope
