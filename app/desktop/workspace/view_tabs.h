#pragma once

#include <QWidget>

#include "widgets/common/view.h"

class QStackedWidget;
class QTabBar;

namespace stridescope {

class AbsencePage;
class CompareView;
class Notes;

/// The middle of the window: the tabs and their views, or in a view's place the reason why it has nothing to show.
class ViewTabs : public QWidget {
    Q_OBJECT

public:
    /// Creates the views, and fills `inspectors` with a page for each, of which it keeps the right one on top.
    ViewTabs(Selection& selection, QStackedWidget& inspectors);

    const std::vector<View*>& views() const { return views_; }
    /// Finds a view by its key, or returns null.
    View* view(const QString& key) const;
    View* current() const;
    CompareView& compareView() const;
    void showView(const QString& key);
    /// Shows a view that has a Selection of its own, in a tab that lasts until another is chosen. It is the same view
    /// each time, and no part of the state.
    void showPreview(View& preview);
    /// Goes back to the tab that was shown before, if the preview is shown.
    void closePreview();
    bool isPreviewing() const;
    /// Puts a bar between the tabs and the views.
    void addBar(QWidget* bar);
    /// Whether the current view is covered by the reason why it has nothing to show.
    bool isCovered() const;

    /// Returns the selection and each view's own state. docs/session-format.md lists the keys.
    QJsonObject state() const;
    /// Restores that state, once the lines are computed. If it names no line, the last with a tensor is chosen.
    void restoreState(const QJsonObject& state);
    /// Restores only the views that do not draw the chosen line.
    void restoreStateApartFromLine(const QJsonObject& state);

Q_SIGNALS:
    void currentChanged();

private:
    void adopt(View& view);
    void followTab();
    void showCurrent();
    void describeLine();

    Selection& selection_;
    QTabBar* tabs_;
    QStackedWidget* pages_;
    QStackedWidget& inspectors_;
    std::vector<View*> views_;
    /// The position in `inspectors_` for each view. Page 0 holds `lineNotes_`.
    std::vector<int> inspectorPages_;
    View* preview_ = nullptr;
    /// The position of the last tab that was not the preview.
    int lastTab_ = 0;
    Notes* lineNotes_;
    AbsencePage* cover_;
};

}  // namespace stridescope
