#pragma once

#include <QProgressBar>
#include <QStackedWidget>
#include <QTimer>

#include <QLabel>
#include <array>

#include "engine/stepping/walk.h"
#include "widgets/cache/cache_runner.h"
#include "widgets/cache/cache_strips.h"
#include "widgets/cache/geometry_form.h"
#include "widgets/cache/hit_maps.h"
#include "widgets/cache/miss_chart.h"
#include "widgets/cache/sentence_box.h"
#include "widgets/cache/set_grid.h"
#include "widgets/common/controls.h"
#include "widgets/common/notes.h"
#include "widgets/common/transport_bar.h"
#include "widgets/common/view.h"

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
    void resizeEvent(QResizeEvent* /*event*/) override { fitHitMaps(); }

private:
    void addCommands();
    QWidget* makeFigure();
    QWidget* makeChartRow();

    void showOperation();
    void showStep();
    void showResults();
    void showPicture(const CachePicturePtr& picture);
    void showWords();
    void showPanel(int panel);
    void fitHitMaps();
    void pinCurve();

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

    PinnedCurves pins_;
    SweepRunner sweep_;

    QList<QAction*> orders_;
    QList<QAction*> panelChoices_;
    QList<QAction*> sweeps_;
    QAction* pin_ = nullptr;
    QAction* clear_ = nullptr;
    QAction* simulateAll_ = nullptr;
    QAction* stop_ = nullptr;
    QAction* time_ = nullptr;
    QAction* copy_ = nullptr;

    std::vector<QWidget*> orderButtons_;
    QWidget* timeButton_ = nullptr;
    QLabel* sweepRemark_ = makeParagraph(tr("Remarks on the sweep"), TextRole::Caption);

    QStackedWidget* pages_ = new QStackedWidget;
    AbsencePage* absence_ = nullptr;
    GeometryForm* form_ = new GeometryForm;
    SentenceBox* sentence_ = new SentenceBox;
    HitMaps* hitMaps_ = new HitMaps(selection());
    /// Tensors, Memory and Sets, of which one is shown.
    std::array<CachePanel*, 3> panels_{hitMaps_, new CacheStrips(selection()), new SetGrid(selection())};
    int panel_ = 0;
    MissChart* chart_ = new MissChart;
    QProgressBar* progress_ = new QProgressBar;
    TransportBar* transport_ = new TransportBar;
    Notes* notes_ = new Notes(selection(), this);
};

}  // namespace stridescope
