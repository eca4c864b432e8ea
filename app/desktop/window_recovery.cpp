#include <QLocale>

#include "app/desktop/dialogs.h"
#include "app/desktop/main_window.h"
#include "app/desktop/notice_bar.h"
#include "widgets/common/qt_text.h"
#include "widgets/worksheet/worksheet_panel.h"

namespace stridescope {

void MainWindow::startAutosave() {
    autosave_.start();
    followUnsavedWork();
    offerRecovery();
}

UnsavedWork MainWindow::unsavedWork() const {
    Session session = currentSession();
    session.worksheet.lines = worksheet_->linesWithDrafts();
    return {std::move(session), document_.path(), document_.stamp()};
}

void MainWindow::offerRecovery() {
    const std::optional<UnsavedWork> work = autosave_.claim();
    if (!work) return recoveryBar_->hide();
    const QString name = work->path.empty() ? tr("an untitled session") : qPath(work->path.filename());
    const QString lines = qText(countText(std::ssize(work->session.worksheet.lines), "line"));
    const auto recover = [this, work] {
        if (!mayDiscard()) return;
        showSession(work->session, {work->path, work->stamp});
        document_.undoStack().resetClean();
        autosave_.adoptClaimed();
        offerRecovery();
    };
    const auto discard = [this, name] {
        const QString question = tr("Discard the unsaved work on %1? It cannot be brought back.").arg(name);
        if (ask(*this, question, QMessageBox::Discard | QMessageBox::Cancel) != QMessageBox::Discard) return;
        autosave_.removeClaimed();
        offerRecovery();
    };
    const auto postpone = [this] {
        autosave_.releaseClaimed();
        recoveryBar_->hide();
    };
    recoveryBar_->present(tr("Unsaved work on %1 was kept when its window ended: %2, from %3.")
                              .arg(name, lines, QLocale::c().toString(work->time, "d MMM, HH:mm")),
                          {{tr("Recover"), recover}, {tr("Discard…"), discard}, {tr("Later"), postpone}});
}

}  // namespace stridescope
