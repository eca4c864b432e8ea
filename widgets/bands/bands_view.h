#pragma once

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QStackedWidget>

#include "widgets/bands/bands_inspector.h"
#include "widgets/bands/buffer_strip.h"
#include "widgets/bands/loop_pane.h"
#include "widgets/bands/plan_canvas.h"
#include "widgets/bands/plan_editor.h"
#include "widgets/common/controls.h"
#include "widgets/common/job.h"
#include "widgets/common/transport_bar.h"
#include "widgets/common/view.h"

class QLayout;
class QSpinBox;

namespace stridescope {

class AbsencePage;
class SpeedUpPane;
class TimelinePlot;

/// The Bands tab: how the chosen operation was cut into bands, chunks or the blocks of a `prange`, and shared among
/// threads.
class BandsView : public View {
    Q_OBJECT

public:
    explicit BandsView(Selection& selection);

    QJsonObject state() const override;
    void restoreState(const QJsonObject& state) override;
    QWidget* inspector() override { return inspector_; }
    QWidget* figure() override;
    bool needsTensor() const override { return false; }

protected:
    void refresh(Changes changes) override;

private:
    void addCommands();
    void addEditCommands();
    QWidget* makeFigure();
    QWidget* makePlansHeader();
    QWidget* makeRunHeader();

    void showOperation();
    void showAbsence(const QString& reason);
    void showPrediction();
    void shareHeight();
    void showTarget();
    void showStep();
    void showFocus();

    void requestSettings(const std::function<void(Settings&)>& change);
    void watchAlignment(bool isWatching);
    void setClock(Index tick);
    Index tickCells() const;
    bool stepBy(Index ticks);
    void goToBand(int distance);

    std::shared_ptr<BandScene> scene_;
    Job pricing_;
    PlanEditor editor_;
    int dragKey_ = 0;
    /// The line that "Cut into bands" adds.
    QString offeredLine_;
    QString explanation_;

    QAction* next_ = nullptr;
    QAction* previous_ = nullptr;
    QAction* align_ = nullptr;
    QAction* cut_ = nullptr;
    QAction* rerun_ = nullptr;
    QAction* playPrediction_ = nullptr;
    QAction* split_ = nullptr;
    QAction* merge_ = nullptr;
    QAction* showTimeline_ = nullptr;
    QAction* showSpeedUp_ = nullptr;
    /// The commands that need an editable plan.
    QList<QAction*> edits_;

    QStackedWidget* pages_ = new QStackedWidget;
    QWidget* figure_ = nullptr;
    AbsencePage* absence_ = nullptr;
    QWidget* plansHeader_ = new QWidget;
    LoopPane* loop_ = new LoopPane(selection());
    QWidget* cutButton_ = nullptr;
    QWidget* alignButton_ = nullptr;
    QWidget* editBar_ = new QWidget;
    QLabel* rowsLabel_ = makeLabel();
    QLineEdit* rows_ = new QLineEdit;
    PlanCanvas* plans_ = new PlanCanvas(selection(), editor_);
    QLabel* sentence_ = makeParagraph({});
    BufferStrip* buffers_ = new BufferStrip(selection());
    QSpinBox* workers_ = nullptr;
    QSpinBox* predictFor_ = nullptr;
    QCheckBox* acrossImages_ = new QCheckBox(tr("Across images"));
    QStackedWidget* charts_ = new QStackedWidget;
    TimelinePlot* timeline_ = nullptr;
    SpeedUpPane* speedUp_ = nullptr;
    TransportBar* transport_ = new TransportBar;

    BandsInspector* inspector_ = nullptr;
};

}  // namespace stridescope
