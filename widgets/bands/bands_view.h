#pragma once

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
class IndexForm;
class Notes;
class PlanCanvas;
class PriceForm;
class SpeedUpPane;
class TimelinePlot;
class TransportBar;

/// How the chosen operation was cut into bands and shared among threads.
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
    // bands_view_parts.cpp
    void addCommands();
    void addEditCommands();
    QWidget* makeFigure();
    QLayout* makePlansHeader();
    QWidget* makeRunHeader();
    QWidget* makeInspector();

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
    /// What "Cut into bands" adds.
    QString offeredLine_;
    QString story_;

    QAction* align_ = nullptr;
    QAction* cut_ = nullptr;
    QAction* rerun_ = nullptr;
    QAction* split_ = nullptr;
    QAction* merge_ = nullptr;
    QAction* showTimeline_ = nullptr;
    QAction* showSpeedUp_ = nullptr;
    /// These need a plan that can be edited.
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

    QWidget* inspector_ = nullptr;
    Notes* runNotes_ = nullptr;
    Notes* indexNotes_ = nullptr;
    IndexForm* indexForm_ = nullptr;
    PriceForm* prices_ = nullptr;
};

}  // namespace stridescope
