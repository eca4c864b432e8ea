#include "app/desktop/sessions/sessions.h"

#include <QFileDialog>
#include <QLocale>
#include <fstream>

#include "app/desktop/frame/dialogs.h"
#include "app/desktop/hand_over/kept_data.h"
#include "app/desktop/sessions/recent_files.h"
#include "engine/io/file_formats.h"
#include "engine/session/session_pack.h"
#include "engine/syntax/text_kind.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

QString packFilter() {
    return QObject::tr("Sessions with their data (*%1)").arg(qText(kPackExtension));
}

/// Lists the files of a pack and asks to go on: a session from a stranger may load any file of this user's.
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

Sessions::Sessions(Workspace& workspace, Frame& frame, DataFiles& dataFiles)
    : workspace_(workspace), dataFiles_(dataFiles), recoveryBar_(frame.recoveryBar()) {
    connect(&autosave_, &Autosave::failed, this, [&bar = frame.troubleBar()](const QString& message) {
        bar.present(tr("No copy of your unsaved work can be kept, so save it. %1").arg(message));
    });
    connect(&document_, &Document::pathChanged, this, &Sessions::followUnsavedWork);
    connect(&document_.undoStack(), &QUndoStack::cleanChanged, this, &Sessions::followUnsavedWork);
    connect(&document_.undoStack(), &QUndoStack::indexChanged, this, &Sessions::followUnsavedWork);
    connect(&workspace.worksheet(), &WorksheetPanel::draftChanged, this, &Sessions::followUnsavedWork);
    followUnsavedWork();
}

bool Sessions::holdsLines(const QString& path) {
    if (QStringList{qText(kSessionExtension), qText(kPackExtension), ".py"}.contains(u'.' + suffixOf(path)))
        return true;
    if (io::formatOfExtension(pathOf(path)) != nullptr) return false;
    std::error_code error;
    if (!std::filesystem::is_regular_file(pathOf(path), error)) return false;
    std::ifstream file(pathOf(path), std::ios::binary);
    std::string start(std::size_t{1} << 16, '\0');
    start.resize(file.read(start.data(), std::ssize(start)).gcount());
    return file.is_open() && looksLikeWorksheet(start);
}

void Sessions::open(const QString& path) {
    if (!holdsLines(path)) return dataFiles_.open(path);
    if (mayDiscard()) workspace_.succeeded(openLines(path));
}

void Sessions::askWhatToOpen() {
    const QString filter =
        tr("Sessions, worksheets and tensors (*.stridescope *.stridepack *.txt *.py %1);;All files (*)")
            .arg(qText(io::openPatterns()));
    for (const QString& path : QFileDialog::getOpenFileNames(&window_, tr("Open"), recent::folder(), filter))
        open(path);
}

Status Sessions::openLines(const QString& path) {
    const std::filesystem::path absolute = absolutePathOf(path);
    // The stamp comes first, so that a change in between is noticed.
    const SessionFile file{absolute, platform::stampOf(absolute)};
    Session session = TRY(guarded([&] { return readSession(absolute); }));
    if (session.isText) session.worksheet.settings.dialect = libraryUsedBy(session.worksheet.lines);
    // Saving never replaces someone's text file by JSON, nor drops data from a pack unasked.
    const bool isPacked = isPack(absolute);
    show(std::move(session),
         absolute.extension() == kSessionExtension && !isPacked ? file : SessionFile{.source = absolute});
    if (isPacked) pack_ = absolute;
    followUnsavedWork();
    recent::add(path);
    return {};
}

void Sessions::show(Session session, const SessionFile& file) {
    pack_.clear();
    workspace_.show(std::move(session), file);
    Q_EMIT shown();
}

bool Sessions::mayDiscard() {
    workspace_.worksheet().commitDrafts();
    if (!document_.isModified()) return true;
    const QString name = document_.path().empty() ? tr("this session") : qPath(document_.path().filename());
    const auto answer = ask(window_, tr("Save the changes to %1?").arg(name),
                            QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

bool Sessions::save() {
    if (document_.path().empty()) return saveAs();
    if (!document_.changedOnDisk()) return saveTo(qPath(document_.path()));
    if (!workspace_.succeeded(checkNotNewer(document_.path()))) return saveAs();
    const std::optional<int> answer =
        askWhich(window_, tr("%1 was changed by another window or program.").arg(qPath(document_.path().filename())),
                 tr("If you replace it, those changes are lost."), {tr("Save under another name…"), tr("Replace it")});
    return answer && (*answer == 0 ? saveAs() : saveTo(qPath(document_.path())));
}

bool Sessions::saveAs() {
    const QString path = askWhereToSave(window_, tr("Save session"), suggestedPath(kSessionExtension),
                                        {tr("Sessions (*%1)").arg(qText(kSessionExtension)), packFilter()});
    return !path.isEmpty() && (path.endsWith(qText(kPackExtension)) ? pack(path) : saveTo(path));
}

bool Sessions::saveTo(const QString& path) {
    workspace_.worksheet().commitDrafts();
    OutputGuard guard = workspace_.outputGuard();
    // The session's own file may be replaced whatever it holds by now, since `save` has asked about that.
    guard.protectSheet(document_.source());
    if (!workspace_.succeeded(guard.claimSession(pathOf(path)))) return false;
    Session session = current();
    const auto keepData = [&session, file = pathOf(path)](RunControl& control) {
        return withDataKept(session, file, control).map([&session](Session kept) { session = std::move(kept); });
    };
    if (!workspace_.succeeded(runWithProgress(window_, tr("Copying the data…"), keepData))) return false;
    if (!workspace_.succeeded(guarded([&] { return document_.save(session, pathOf(path)); }))) return false;
    announceSaved(path);
    return true;
}

bool Sessions::pack(QString path) {
    workspace_.worksheet().commitDrafts();
    PackPlan plan;
    const auto gather = [&plan, session = current()](RunControl& control) {
        return planPack(session, control).map([&plan](PackPlan planned) { plan = std::move(planned); });
    };
    if (!workspace_.succeeded(runWithProgress(window_, tr("Looking for the data…"), gather)) || !mayPack(window_, plan))
        return false;
    if (path.isEmpty())
        path = askWhereToSave(window_, tr("Save with data"), suggestedPath(kPackExtension), {packFilter()});
    if (path.isEmpty()) return false;
    OutputGuard guard = workspace_.outputGuard();
    const auto write = [&, file = pathOf(path)](RunControl& control) -> Status {
        // A pack is recognised by its extension.
        if (!file.native().ends_with(kPackExtension))
            return fail(FailureKind::FileError, "Cannot write {}: the name must end in {}.", file.string(),
                        kPackExtension);
        TRY(guard.claimSession(file));
        return writePack(plan, file, control);
    };
    if (!workspace_.succeeded(runWithProgress(window_, tr("Packing %1…").arg(qText(bytesText(plan.bytes()))), write)))
        return false;
    if (document_.path().empty()) {
        pack_ = pathOf(path);
        document_.undoStack().setClean();
        followUnsavedWork();
    }
    announceSaved(path);
    return true;
}

Session Sessions::current() const {
    Session session = workspace_.session();
    session.files = dataFiles_.records();
    return session;
}

QString Sessions::suggestedPath(std::string_view extension) const {
    std::filesystem::path path = namesake().empty() ? document_.worksheet().folder / "untitled" : namesake();
    return qPath(absolutePathOf(qPath(path.replace_extension(extension))));
}

void Sessions::announceSaved(const QString& path) {
    recent::add(path);
    workspace_.say(tr("Saved %1").arg(QFileInfo(path).fileName()));
}

void Sessions::followUnsavedWork() {
    QString name = namesake().empty() ? tr("Untitled") : qPath(namesake().filename());
    window_.setWindowTitle(name.replace("[*]", "[*][*]") + "[*]");
    window_.setWindowModified(document_.isModified() || workspace_.worksheet().hasDraft());
    autosave_.follow(window_.isWindowModified());
}

void Sessions::startAutosave() {
    autosave_.start();
    followUnsavedWork();
    offerRecovery();
}

UnsavedWork Sessions::unsavedWork() const {
    Session session = current();
    session.worksheet.lines = workspace_.worksheet().linesWithDrafts();
    return {std::move(session), {document_.path(), document_.stamp()}};
}

void Sessions::offerRecovery() {
    const std::optional<UnsavedWork> work = autosave_.claim();
    if (!work) return recoveryBar_.hide();
    const QString name = work->file.path.empty() ? tr("an untitled session") : qPath(work->file.path.filename());
    const QString lines = qCount(std::ssize(work->session.worksheet.lines), "line");
    const auto recover = [this, work] {
        if (!mayDiscard()) return;
        show(work->session, work->file);
        document_.undoStack().resetClean();
        autosave_.adoptClaimed();
        offerRecovery();
    };
    const auto discard = [this, name] {
        const QString question = tr("Discard the unsaved work on %1? It cannot be brought back.").arg(name);
        if (ask(window_, question, QMessageBox::Discard | QMessageBox::Cancel) != QMessageBox::Discard) return;
        autosave_.removeClaimed();
        offerRecovery();
    };
    const auto postpone = [this] {
        autosave_.releaseClaimed();
        recoveryBar_.hide();
    };
    recoveryBar_.present(tr("Unsaved work on %1 was kept when its window ended: %2, from %3.")
                             .arg(name, lines, QLocale::c().toString(work->time, "d MMM, HH:mm")),
                         {{tr("Recover"), recover}, {tr("Discard…"), discard}, {tr("Later"), postpone}});
}

}  // namespace stridescope
