#include <QDir>
#include <QFileDialog>
#include <QJsonDocument>

#include "app/desktop/dialogs.h"
#include "app/desktop/input_check.h"
#include "app/desktop/main_window.h"
#include "app/desktop/recent_files.h"
#include "app/desktop/view_tabs.h"
#include "engine/session/session_pack.h"
#include "engine/syntax/text_kind.h"
#include "widgets/common/job_failures.h"
#include "widgets/common/qt_text.h"
#include "widgets/worksheet/worksheet_panel.h"

namespace stridescope {
namespace {

QString packFilter() {
    return QObject::tr("Sessions with their data (*%1)").arg(qText(kPackExtension));
}

/// A session from a stranger may load any file of this user's, so the list is shown before it is sent anywhere.
bool mayPack(QWidget& window, const PackPlan& plan) {
    constexpr std::size_t kMaxListed = 12;
    if (plan.inputs.empty()) return true;
    QStringList rows;
    for (const PackPlan::Input& input : std::span(plan.inputs).first(std::min(plan.inputs.size(), kMaxListed)))
        rows << QString("%1  (%2)").arg(qPath(input.path), qText(bytesText(input.bytes())).replace(u' ', QChar::Nbsp));
    if (plan.inputs.size() > kMaxListed) rows << QObject::tr("and %1 more").arg(plan.inputs.size() - kMaxListed);
    const QString question =
        QObject::tr("These files go into the pack, whole: %1 in all.").arg(qText(bytesText(plan.bytes())));
    return askWhich(window, question, rows.join(u'\n'), {QObject::tr("Pack them")}).has_value();
}

}  // namespace

bool MainWindow::holdsLines(const QString& path) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (QStringList{qText(kSessionExtension), qText(kPackExtension), ".py"}.contains(u'.' + suffix)) return true;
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
    succeeded(openLines(path));
}

Status MainWindow::openLines(const QString& path) {
    const std::filesystem::path absolute = pathOf(QFileInfo(path).absoluteFilePath());
    // The stamp comes first, so that a change in between is noticed.
    const SessionFile file{absolute, platform::stampOf(absolute)};
    Session session = TRY(guarded([&] { return readSession(absolute); }));
    // Saving never turns someone's text file into JSON, nor drops data from a pack unasked.
    const bool isPacked = isPack(absolute);
    showSession(std::move(session), absolute.extension() == kSessionExtension && !isPacked ? file : SessionFile());
    if (isPacked) pack_ = absolute;
    followUnsavedWork();
    recent::add(path);
    return {};
}

void MainWindow::showSession(Session session, const SessionFile& file) {
    pack_.clear();
    viewToRestore_ = QJsonDocument::fromJson(QByteArray::fromStdString(session.view)).object();
    document_.reset(std::move(session), file);
    runner_.whenUpToDate([this] {
        const QJsonObject view = *std::exchange(viewToRestore_, std::nullopt);
        if (selection_.lineId() == 0) return tabs_->restoreState(view);
        // A line that was chosen while the others were computed stands.
        tabs_->restoreStateApartFromLine(view);
    });
    lessons_->start();
}

void MainWindow::askWhatToOpen() {
    const QStringList paths =
        QFileDialog::getOpenFileNames(this, tr("Open"), recent::folder(),
                                      tr("Sessions, worksheets and tensors (*.stridescope *.stridepack *.txt *.py "
                                         "*.npy *.npz *.safetensors *.index.json *.csv "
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
    if (!succeeded(checkNotNewer(document_.path()))) return saveAs();
    const std::optional<int> answer =
        askWhich(*this, tr("%1 was changed by another window or program.").arg(qPath(document_.path().filename())),
                 tr("If you replace it, those changes are lost."), {tr("Save under another name…"), tr("Replace it")});
    return answer && (*answer == 0 ? saveAs() : saveTo(qPath(document_.path())));
}

QString MainWindow::suggestedPath(std::string_view extension) const {
    std::filesystem::path path = document_.path().empty() ? pack_ : document_.path();
    if (path.empty()) path = document_.worksheet().folder / "untitled";
    return QDir().absoluteFilePath(qPath(path.replace_extension(extension)));
}

bool MainWindow::saveAs() {
    const QString path = askWhereToSave(*this, tr("Save session"), suggestedPath(kSessionExtension),
                                        {tr("Sessions (*%1)").arg(qText(kSessionExtension)), packFilter()});
    return !path.isEmpty() && (path.endsWith(qText(kPackExtension)) ? packTo(path) : saveTo(path));
}

bool MainWindow::saveWithData() {
    return packTo({});
}

Session MainWindow::currentSession() const {
    const QJsonObject view = viewToRestore_ ? *viewToRestore_ : tabs_->state();
    return {document_.worksheet(), QJsonDocument(view).toJson().toStdString(), document_.pages(),
            inputCheck_->records()};
}

bool MainWindow::succeeded(const Status& status) {
    if (!status && status.error().kind != FailureKind::Cancelled) reportFailure(*this, qText(status.error().message));
    return status.has_value();
}

bool MainWindow::saveTo(const QString& path) {
    worksheet_->commitDrafts();
    if (!succeeded(guarded([&] { return document_.save(currentSession(), pathOf(path)); }))) return false;
    recent::add(path);
    say(tr("Saved %1").arg(QFileInfo(path).fileName()));
    return true;
}

bool MainWindow::packTo(QString path) {
    worksheet_->commitDrafts();
    PackPlan plan;
    const auto gather = [&plan, session = currentSession()](RunControl& control) {
        return planPack(session, control).map([&plan](PackPlan planned) { plan = std::move(planned); });
    };
    if (!succeeded(runWithProgress(*this, tr("Looking for the data…"), gather)) || !mayPack(*this, plan)) return false;
    if (path.isEmpty())
        path = askWhereToSave(*this, tr("Save with data"), suggestedPath(kPackExtension), {packFilter()});
    if (path.isEmpty()) return false;
    // It is opened by its extension.
    if (!path.endsWith(qText(kPackExtension))) {
        return succeeded(fail(FailureKind::FileError, "Cannot write {}: the name must end in {}.", path.toStdString(),
                              kPackExtension));
    }
    const auto write = [&](RunControl& control) { return writePack(plan, pathOf(path), control); };
    if (!succeeded(runWithProgress(*this, tr("Packing %1…").arg(qText(bytesText(plan.bytes()))), write))) return false;
    if (document_.path().empty()) {
        pack_ = pathOf(path);
        document_.undoStack().setClean();
        followUnsavedWork();
    }
    recent::add(path);
    say(tr("Saved %1").arg(QFileInfo(path).fileName()));
    return true;
}

}  // namespace stridescope
