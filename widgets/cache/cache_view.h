#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QStackedWidget>
#include <QTimer>

#include "engine/stepping/walk.h"
#include "widgets/cache/cache_runner.h"
#include "widgets/cache/cache_strips.h"
#include "widgets/cache/geometry_form.h"
#include "widgets/cache/miss_chart.h"
#include "widgets/cache/set_grid.h"
#include "widgets/common/controls.h"
#include "widgets/common/notes.h"
#include "widgets/common/transport_bar.h"
#include "widgets/common/view.h"

class QBoxLayout;
class QLayout;

namespace stridescope {

class AbsencePage;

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
    Job search_;
    QTimer progressTimer_;

    QAction* simulateAll_ = nullptr;
    QAction* stop_ = nullptr;
    QAction* time_ = nullptr;
    QAction* copy_ = nullptr;

    QStackedWidget* pages_ = new QStackedWidget;
    AbsencePage* absence_ = nullptr;
    GeometryForm* form_ = new GeometryForm;
    QLabel* sentence_ = makeParagraph({});
    CacheStrips* strips_ = new CacheStrips(selection());
    QBoxLayout* setsAndChart_ = nullptr;
    SetGrid* sets_ = new SetGrid(selection());
    MissChart* chart_ = new MissChart;
    QProgressBar* progress_ = new QProgressBar;
    TransportBar* transport_ = new TransportBar;
    Notes* notes_ = new Notes(selection(), this);
};

}  // namespace stridescope
