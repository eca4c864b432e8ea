#pragma once

#include <QJsonObject>
#include <QKeySequence>
#include <QWidget>

#include "widgets/common/selection.h"

namespace stridescope {

/// One tab of the window. It draws the Selection, and asks through signals for anything that changes the worksheet.
class View : public QWidget {
    Q_OBJECT

public:
    /// What `refresh` has to catch up with: a flag for each signal of the Selection, and one for the theme.
    enum Change {
        EvaluationChanged = 1,
        OperationChanged = 2,
        ValuesArrived = 4,
        StepChanged = 8,
        OrderChanged = 16,
        HoverChanged = 32,
        PickChanged = 64,
        ThemeChanged = 128,
        EverythingChanged = 255,
    };
    using Changes = QFlags<Change>;

    /// `key` names it in sessions and after --view: "values", "layout", "steps", "bands", "cache", "compare".
    View(Selection& selection, QString key, QString title);

    const QString& key() const { return key_; }
    const QString& title() const { return title_; }

    /// Returns what a session or a lesson page keeps of the view, besides the Selection. It is restored after the
    /// Selection, perhaps while the view is hidden, and from a file: any key may be missing or wrong.
    virtual QJsonObject state() const { return {}; }
    virtual void restoreState(const QJsonObject& /*state*/) {}

    /// What the Inspector dock shows beside it, or null. Make it a child of the view; the window takes it over,
    /// puts it in a scroll area, and deletes it after the view.
    virtual QWidget* inspector() { return nullptr; }
    /// The part that is worth exporting: no transport bar.
    virtual QWidget* figure() { return this; }
    /// Whether it draws the chosen tensor. If so, the window covers it with the reason while there is none.
    virtual bool needsTensor() const { return true; }

Q_SIGNALS:
    /// Adds a line after the line `after`, or at the end for 0, and chooses it.
    void lineRequested(const QString& text, stridescope::LineId after = 0);
    /// Replaces a line's text. Successive rewrites with one key from `newMergeKey` are one undo step; 0 never merges.
    void rewriteRequested(stridescope::LineId line, const QString& text, int mergeKey = 0);
    void settingsRequested(const stridescope::Settings& settings, int mergeKey = 0);
    void rerunRequested(stridescope::LineId line);
    void viewRequested(const QString& key);

protected:
    Selection& selection() const { return selection_; }

    /// Brings the view up to date. It is called at once while the view is visible. A hidden view is left alone,
    /// and gets all that it missed in one call when it is shown; the first call has every flag.
    virtual void refresh(Changes changes) = 0;
    /// Asks for a refresh: at once if the view is visible, and else when it is next shown.
    void note(Changes changes);

    /// Adds a command to the view's menu and to the list of shortcuts. Its key works anywhere in the window while the
    /// view is shown, except where text is typed. The window's own keys have Ctrl or Alt, or are F keys.
    QAction* addCommand(const QString& text, const QKeySequence& shortcut, const std::function<void()>& run);

    /// Adds the commands "As written" and "As run", which set the Selection's order and show it.
    QList<QAction*> addOrderCommands();
    /// Returns a key that makes the rewrites of one drag a single undo step.
    static int newMergeKey();

    void showEvent(QShowEvent* event) override;

private:
    Selection& selection_;
    QString key_;
    QString title_;
    Changes missed_ = EverythingChanged;
    bool isRefreshing_ = false;
};

}  // namespace stridescope

// Inside the namespace they would hide Qt's own, such as that of Qt::CTRL | Qt::Key_S.
Q_DECLARE_OPERATORS_FOR_FLAGS(stridescope::View::Changes)
