#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

#include "engine/core/index.h"

class QComboBox;
class QHBoxLayout;
class QLabel;

namespace stridescope {

class Scrubber;

/// First, back, play, forward and last (Home, Left, Space, Right, End), a speed (- and +), a scrubber and a label.
/// A view passes its `actions()` to `addActions`, so that they reach the menu. Hiding it stops the play.
class TransportBar : public QWidget {
    Q_OBJECT

public:
    explicit TransportBar(QWidget* parent = nullptr);

    Index position() const;
    /// Shows a position from 0 to `last`, with a label. It never signals.
    void display(Index position, Index last, const QString& label);

    /// The same, labelled with the step.
    void displayStep(Index position, Index last);
    /// Adds a button after the five, such as "Next carry".
    void addButton(QAction* action);

    /// By default back, forward and play go one position a tick. A stepper takes their place: it goes that many ticks
    /// (back, if negative) and answers whether there was anywhere to go.
    void setStepper(std::function<bool(Index ticks)> stepper) { stepper_ = std::move(stepper); }

    bool isPlaying() const { return timer_.isActive(); }
    void setPlaying(bool isPlaying);
    /// In ticks a second. Setting it takes the first speed on offer that is no slower.
    double speed() const;
    void setSpeed(double ticksPerSecond);

Q_SIGNALS:
    /// The user, or the play, went there.
    void moved(stridescope::Index position);

protected:
    void paintEvent(QPaintEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QAction* addControl(const QString& text, const QString& sign, Qt::Key key, const std::function<void()>& run);
    bool advance(Index ticks);
    void playFrame();

    QHBoxLayout* buttons_;
    QComboBox* speed_;
    Scrubber* scrubber_;
    QLabel* label_;
    QAction* play_ = nullptr;
    std::function<bool(Index)> stepper_;
    QTimer timer_;
    QElapsedTimer sinceFrame_;
    double ticksOwed_ = 0;
};

}  // namespace stridescope
