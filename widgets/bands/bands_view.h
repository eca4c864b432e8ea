#pragma once

#include "widgets/bands/bands_inspector.h"
#include "widgets/bands/plan_editor.h"
#include "widgets/common/view.h"

class QCheckBox;
class QLabel;
class QLayout;
class QLineEdit;
class QSpinBox;
class QStackedWidget;

namespace stridescope {

class AbsencePage;
class BufferStrip;
class PlanCanvas;
class SpeedUpPane;
class TimelinePlot;
class TransportBar;

/// The Bands tab: how the chosen operation was cut into bands, or partitioned into chunks, and shared among threads.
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
    QLayout* makePlansHeader();
    QWidget* makeRunHeader();

    void showOperation();
    void showAbsence(const QString& reason);
    void showPrediction();
    void shareHeight();
    void showTarget();
    void showStep();
    void showFocus();

    int predictedWorkers() const;
    void requestSettings(const std::function<void(Settings&)>& change);
    void watchAlignment(bool isWatching);
    Index tickCells() const;
    bool stepBy(Index ticks);
    void goToBand(int distance);

    BandScenePtr scene_;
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
    QAction* split_ = nullptr;
    QAction* merge_ = nullptr;
    QAction* showTimeline_ = nullptr;
    QAction* showSpeedUp_ = nullptr;
    /// The commands that need an editable plan.
    QList<QAction*> edits_;

    QStackedWidget* pages_ = nullptr;
    QWidget* figure_ = nullptr;
    AbsencePage* absence_ = nullptr;
    QWidget* cutButton_ = nullptr;
    QWidget* alignButton_ = nullptr;
    QWidget* editBar_ = nullptr;
    QLabel* rowsLabel_ = nullptr;
    QLineEdit* rows_ = nullptr;
    PlanCanvas* plans_ = nullptr;
    QLabel* sentence_ = nullptr;
    BufferStrip* buffers_ = nullptr;
    QSpinBox* workers_ = nullptr;
    QSpinBox* predictFor_ = nullptr;
    QCheckBox* acrossImages_ = nullptr;
    QStackedWidget* charts_ = nullptr;
    TimelinePlot* timeline_ = nullptr;
    SpeedUpPane* speedUp_ = nullptr;
    TransportBar* transport_ = nullptr;

    BandsInspector* inspector_ = nullptr;
};

}  // namespace stridescope
