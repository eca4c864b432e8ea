#pragma once

#include <QWidget>

#include "widgets/lessons/question_slide.h"

namespace stridescope {

/// Shows a question's slide as large as it fits, and takes the clicks on its storage.
class QuestionBoard : public QWidget {
    Q_OBJECT

public:
    explicit QuestionBoard(QWidget* parent = nullptr);

    void display(const QStringList& lines, const std::optional<Question>& question);
    /// Crosses out the cells whose addresses were guessed.
    void crossOut(const QStringList& guesses);
    /// Returns where an address is drawn, or an empty rectangle.
    QRectF cellRect(Index address) const;

Q_SIGNALS:
    void clicked(stridescope::Index address);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    QTransform toWidget() const;
    std::optional<Index> addressAt(const QPointF& point) const;

    QuestionSlide slide_;
    QStringList crossedOut_;
    std::optional<Index> hovered_;
};

}  // namespace stridescope
