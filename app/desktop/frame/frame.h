#pragma once

#include <QDockWidget>
#include <QMainWindow>
#include <QStackedWidget>
#include <QToolBar>
#include <optional>

#include "app/desktop/frame/appearance.h"
#include "app/desktop/frame/notice_bar.h"
#include "app/desktop/frame/window_keys.h"

namespace stridescope {

/// The docks and bars of a window. It fits them, and the theme's scale, to the window's size and appearance.
class Frame : public QObject {
    Q_OBJECT

public:
    Frame(QMainWindow& window, QWidget& tabs, QWidget& worksheet, QWidget& inspector, Appearance appearance);

    QMainWindow& window() const { return window_; }
    /// The pages between the docks, below the notice bars. The first holds the tabs.
    QStackedWidget& middle() const { return *middle_; }
    QDockWidget& worksheetDock() const { return *worksheetDock_; }
    QDockWidget& inspectorDock() const { return *inspectorDock_; }
    QDockWidget& filesDock() const { return *filesDock_; }
    QToolBar& toolBar() const { return *toolBar_; }
    NoticeBar& recoveryBar() const { return *recoveryBar_; }
    NoticeBar& troubleBar() const { return *troubleBar_; }
    NoticeBar& dataBar() const { return *dataBar_; }

    const Appearance& appearance() const { return appearance_; }
    void setAppearance(const Appearance& appearance);
    /// During a lesson the type grows with the window.
    void setHasLesson(bool hasLesson);
    /// Hides the worksheet for a view that needs the room, or brings it back if it was hidden for that.
    void setWorksheetFolded(bool isFolded);
    /// Shows the worksheet and the Inspector in their first places and widths.
    void resetDocks();
    /// Only gives them those widths.
    void sizeDocks();
    /// Stores the window's size, place and docks for `restore`, which the next run calls.
    void remember() const;
    void restore();

Q_SIGNALS:
    void docksArranged();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QDockWidget* addDock(const QString& name, const QString& title, Qt::DockWidgetArea area);
    void fitScale();
    void arrangeForPresenting();

    QMainWindow& window_;
    WindowKeys keys_{window_};
    Appearance appearance_;
    QStackedWidget* middle_ = new QStackedWidget;
    NoticeBar* recoveryBar_ = new NoticeBar(tr("Unsaved work"), NoticeBar::Tone::Offer);
    NoticeBar* troubleBar_ = new NoticeBar(tr("Trouble"), NoticeBar::Tone::Warning);
    NoticeBar* dataBar_ = new NoticeBar(tr("Data files"), NoticeBar::Tone::Warning);
    QDockWidget* worksheetDock_ = addDock("worksheetDock", tr("Worksheet"), Qt::LeftDockWidgetArea);
    QDockWidget* inspectorDock_ = addDock("inspectorDock", tr("Inspector"), Qt::RightDockWidgetArea);
    QDockWidget* filesDock_ = addDock("filesDock", tr("Files"), Qt::BottomDockWidgetArea);
    QToolBar* toolBar_ = window_.addToolBar(tr("Tool bar"));
    QByteArray stateBeforePresenting_;
    bool hasDockSizes_ = false;
    bool hasLesson_ = false;
    /// Set while the worksheet is folded away.
    std::optional<bool> wasWorksheetShown_;
};

}  // namespace stridescope
