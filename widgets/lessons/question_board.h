#pragma once

#include <QWidget>

#include "engine/lessons/question.h"

namespace stridescope {

/// What a student may see before the guess: the lines, the givens and, if the answer is an address, a storage to click.
/// It is drawn to fill the widget, like a slide.
class QuestionBoard : public QWidget {
    Q_OBJECT

public:
    explicit QuestionBoard(QWidget* parent = nullptr);

    void display(const QStringList& lines, std::optional<Question> question);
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
    void addLines(const QStringList& lines);
    void addGiven(const Question::Given& given, double left, double width);
    void addGrid(const Tensor& tensor, double left, double width);
    void addStorage(const Tensor& tensor);
    /// Adds a text, centred in a new row.
    void addText(const QString& text, int pixels, bool isBold, double gap);

    QTransform toWidget() const;
    std::optional<Index> addressAt(const QPointF& point) const;

    std::optional<Question> question_;
    /// These are in the slide's own units: it has a fixed width, and is `height_` high.
    std::vector<std::function<void(QPainter&)>> parts_;
    std::map<Index, QRectF> storageCells_;
    double height_ = 0;
    std::optional<Index> hovered_;
};

}  // namespace stridescope
