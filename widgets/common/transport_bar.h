#pragma once

#include <QComboBox>
#include <QElapsedTimer>
#include <QHBoxLayout>
#include <QLabel>
#include <QTimer>

#include "engine/core/index.h"
#include "widgets/common/controls.h"
#include "widgets/common/scrubber.h"

namespace stridescope {

/// The controls of a playback: first, back, play, forward and last (Home, Left, Space, Right, End), a speed (- and +),
/// a scrubber and a label. A view passes its `actions()` to `addActions`, so that they reach the menu. Hiding the bar
/// stops the playback.
class TransportBar : public QWidget {
    Q_OBJECT

public:
    explicit TransportBar(QWidget* parent = nullptr);

    Index position() const;
    Scrubber& scrubber() const { return *scrubber_; }
    QString label() const { return label_->text(); }
    /// Shows a position from 0 to `last`, with a label. It never signals.
    void display(Index position, Index last, const QString& label);

    /// Shows a position, labelled with the step.
    void displayStep(Index position, Index last);
    /// Adds a button after the five, such as "Next carry".
    void addButton(QAction* action);

    /// Replaces how back, forward and play move, which by default is one position a tick. The stepper goes that many
    /// ticks (back, if negative) and returns whether there was anywhere to go.
    void setStepper(std::function<bool(Index ticks)> stepper) { stepper_ = std::move(stepper); }

    bool isPlaying() const { return timer_.isActive(); }
    void setPlaying(bool isPlaying);
    /// The speed in ticks a second. Setting it takes the first speed on offer that is no slower.
    double speed() const;
    void setSpeed(double ticksPerSecond);

Q_SIGNALS:
    /// The user or the playback moved to this position.
    void moved(stridescope::Index position);

protected:
    void paintEvent(QPaintEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QAction* addControl(const QString& text, const QString& sign, Qt::Key key, const std::function<void()>& run);
    bool advance(Index ticks);
    void playFrame();

    QHBoxLayout* buttons_ = new QHBoxLayout;
    QComboBox* speed_ = new QComboBox;
    Scrubber* scrubber_ = new Scrubber;
    QLabel* label_ = makeLabel();
    QAction* play_ = nullptr;
    std::function<bool(Index)> stepper_;
    QTimer timer_;
    QElapsedTimer sinceFrame_;
    double ticksOwed_ = 0;
};

}  // namespace stridescope
