#include <QDir>
#include <QFileDialog>
#include <QJsonDocument>

#include "app/desktop/dialogs.h"
#include "app/desktop/main_window.h"
#include "app/desktop/recent_files.h"
#include "app/desktop/view_tabs.h"
#include "engine/worksheet/text_kind.h"
#include "widgets/common/qt_text.h"
#include "widgets/worksheet/worksheet_panel.h"

namespace stridescope {

bool MainWindow::holdsLines(const QString& path) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (u'.' + suffix == qText(kSessionExtension) || suffix == "py") return true;
    if (!QFileInfo(path).isFile() || QStringList{"npy", "npz", "safetensors", "json", "csv", "tsv"}.contains(suffix)) {
        return false;
    }
    QFile file(path);
    return file.open(QIODevice::ReadOnly) && looksLikeWorksheet(file.read(1 << 16).toStdString());
}

Session MainWindow::example() {
    QFile file(":/example.stridescope");
    file.open(QIODevice::ReadOnly);
    return parseSession(file.readAll().toStdString(), "example").value();
}

void MainWindow::open(const QString& path) {
    if (!holdsLines(path)) return tensorFiles_.open(path);
    if (!mayDiscard()) return;
    if (const Status opened = openLines(path); !opened) tellFailure(*this, qText(opened.error().message));
}

Status MainWindow::openLines(const QString& path) {
    const QString absolute = QFileInfo(path).absoluteFilePath();
    Session session = TRY(readSession(pathOf(absolute)));
    // Saving never turns someone's text file into JSON.
    showSession(std::move(session), absolute.endsWith(qText(kSessionExtension)) ? absolute : QString());
    recent::add(absolute);
    return {};
}

void MainWindow::showSession(Session session, const QString& path) {
    viewToRestore_ = QJsonDocument::fromJson(QByteArray::fromStdString(session.view)).object();
    document_.reset(std::move(session), pathOf(path));
    runner_.whenUpToDate([this] {
        const QJsonObject view = *std::exchange(viewToRestore_, std::nullopt);
        // If the user chose a line while the others were computed, that stands.
        if (selection_.lineId() == 0) tabs_->restoreState(view);
    });
    lessons_->start();
}

void MainWindow::askWhatToOpen() {
    const QString folder = recent::files().isEmpty() ? QString() : QFileInfo(recent::files().front()).path();
    const QStringList paths = QFileDialog::getOpenFileNames(
        this, tr("Open"), folder,
        tr("Sessions, worksheets and tensors (*.stridescope *.txt *.py *.npy *.npz *.safetensors *.index.json *.csv "
           "*.tsv);;All files (*)"));
    for (const QString& path : paths) open(path);
}

bool MainWindow::mayDiscard() {
    worksheet_->commitDrafts();
    if (!document_.isModified()) return true;
    const QString name = document_.path().empty() ? tr("this session") : qPath(document_.path().filename());
    const auto answer = ask(*this, tr("Save the changes to %1?").arg(name),
                            QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

bool MainWindow::save() {
    if (document_.path().empty()) return saveAs();
    if (!document_.changedOnDisk()) return saveTo(qPath(document_.path()));
    const auto answer = ask(*this,
                            tr("%1 was changed by another window or program. Replace it?\nNo saves under another name.")
                                .arg(qPath(document_.path().filename())),
                            QMessageBox::Yes | QMessageBox::No | QMessageBox::Cancel);
    return answer == QMessageBox::Yes ? saveTo(qPath(document_.path())) : answer == QMessageBox::No && saveAs();
}

bool MainWindow::saveAs() {
    const QString extension = qText(kSessionExtension);
    const QString suggestion = document_.path().empty()
                                   ? QDir(qPath(document_.worksheet().folder)).absoluteFilePath("untitled" + extension)
                                   : qPath(document_.path());
    const QString path = askWhereToSave(*this, tr("Save session"), suggestion, {tr("Sessions (*%1)").arg(extension)});
    return !path.isEmpty() && saveTo(path);
}

bool MainWindow::saveTo(const QString& path) {
    worksheet_->commitDrafts();
    const QJsonObject view = viewToRestore_ ? *viewToRestore_ : tabs_->state();
    const Status saved = document_.save(pathOf(path), QJsonDocument(view).toJson().toStdString());
    if (!saved) {
        tellFailure(*this, qText(saved.error().message));
        return false;
    }
    recent::add(path);
    say(tr("Saved %1").arg(QFileInfo(path).fileName()));
    return true;
}

}  // namespace stridescope
