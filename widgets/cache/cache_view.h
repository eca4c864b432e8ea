#pragma once

#include <QTimer>

#include "engine/stepping/walk.h"
#include "widgets/cache/cache_runner.h"
#include "widgets/common/notes.h"
#include "widgets/common/view.h"

class QBoxLayout;
class QLabel;
class QLayout;
class QProgressBar;
class QStackedWidget;

namespace stridescope {

class AbsencePage;
class CacheStrips;
class GeometryForm;
class MissChart;
class SetGrid;
class TransportBar;

/// The Cache tab: feeds the chosen operation's accesses to a model of a cache, up to the Selection's step.
class CacheView : public View {
    Q_OBJECT

public:
    explicit CacheView(Selection& selection);

    QJsonObject state() const override;
    void restoreState(const QJsonObject& state) override;
    QWidget* inspector() override { return notes_; }
    QWidget* figure() override;

protected:
    void refresh(Changes changes) override;
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { arrangeSetsAndChart(); }

private:
    void addCommands();
    QWidget* makeFigure();
    QLayout* makeWorkRow();

    void showOperation();
    void showStep();
    void showResults();
    void showPicture(const CachePicturePtr& picture);
    void arrangeSetsAndChart();

    Index position() const { return walk_->positionOfStep(selection().step()); }
    void goTo(Index position);
    void goToNextMiss();
    void requestCopy();

    CacheRunner runner_;
    /// Set while there are steps to show.
    std::optional<Walk> walk_;
    CachePicturePtr picture_;
    /// Set while a restored geometry waits for the view to be shown.
    bool isRestored_ = false;
    Job search_;
    QTimer progressTimer_;

    QAction* simulateAll_ = nullptr;
    QAction* stop_ = nullptr;
    QAction* time_ = nullptr;
    QAction* copy_ = nullptr;

    QStackedWidget* pages_ = nullptr;
    AbsencePage* absence_ = nullptr;
    GeometryForm* form_ = nullptr;
    QLabel* sentence_ = nullptr;
    CacheStrips* strips_ = nullptr;
    QBoxLayout* setsAndChart_ = nullptr;
    SetGrid* sets_ = nullptr;
    MissChart* chart_ = nullptr;
    QProgressBar* progress_ = nullptr;
    TransportBar* transport_ = nullptr;
    Notes* notes_ = nullptr;
};

}  // namespace stridescope
