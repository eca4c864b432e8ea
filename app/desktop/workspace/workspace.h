#pragma once

#include <QStackedWidget>

#include "app/desktop/forms/line_form.h"
#include "app/desktop/workspace/runner.h"
#include "app/desktop/workspace/view_tabs.h"
#include "engine/session/output_guard.h"
#include "widgets/values/cell_box.h"
#include "widgets/worksheet/dialect_bar.h"
#include "widgets/worksheet/worksheet_panel.h"

namespace stridescope {

/// The open worksheet, its results and the selection, joined to the widgets that show and edit them.
class Workspace : public QObject {
    Q_OBJECT

public:
    /// `window` is the parent of every dialog.
    explicit Workspace(QWidget& window);
    ~Workspace() override;

    QWidget& window() { return window_; }
    Document& document() { return document_; }
    Selection& selection() { return selection_; }
    Runner& runner() { return runner_; }
    WorksheetPanel& worksheet() { return worksheet_; }
    DialectBar& dialectBar() { return dialectBar_; }
    ViewTabs& tabs() { return tabs_; }
    QWidget& inspectors() { return inspectors_; }

    /// Replaces the open session. Its view is restored once its lines are computed.
    void show(Session session, const SessionFile& file);
    /// Returns the open session with the current view, but without the records of its data files.
    Session session() const;
    /// Returns a guard for all that the session reads: its own file, the loaded files and the compared ones.
    OutputGuard outputGuard() const;

    /// Adds lines after the line `after`, or at the end for 0.
    void addLines(const QString& text, LineId after = 0);
    void rewriteLine(LineId line, const QString& text, int mergeKey = 0);
    /// Computes a line again. For a block that was not run because it would take long, it asks first.
    void rerun(LineId line);
    FormContext formContext();
    /// Shows a form and, if it is accepted, adds its line as `addLines` does. The form deletes itself.
    void openForm(LineForm* form, LineId after = 0);

    /// Shows a message in the tool bar for a few seconds.
    void say(const QString& message) { Q_EMIT said(message); }
    /// Returns whether the status is a success. It shows any failure but a cancel in a message box.
    bool succeeded(const Status& status);

Q_SIGNALS:
    void said(const QString& message);

private:
    void replaceLines(std::size_t position, std::size_t count, const QString& text, int mergeKey = 0);
    void openSliceForm(const CellBox& box);

    QWidget& window_;
    Document document_;
    Selection selection_;
    Runner runner_{document_, selection_};
    QStackedWidget inspectors_;
    WorksheetPanel worksheet_{document_.lines(), selection_};
    DialectBar dialectBar_;
    ViewTabs tabs_{selection_, inspectors_};
    /// The view of a session whose lines are still being computed.
    std::optional<QJsonObject> viewToRestore_;
};

}  // namespace stridescope
