#pragma once

#include <QRectF>
#include <QStringList>
#include <functional>
#include <map>

#include "engine/lessons/question.h"

class QPainter;

namespace stridescope {

/// A drawing of what a student may see before the guess: the givens and, if the answer is an address, a storage to
/// click.
class QuestionSlide {
public:
    static constexpr double kWidth = 640;

    /// With the lines above, and the premise and the prompt.
    static QuestionSlide whole(const Question& question, const QStringList& lines);
    /// Without any of those texts. Below the usual width, the tensors stand one above the other.
    static QuestionSlide ofTensors(const Question& question, double width);

    QSizeF size() const { return {width_, height_}; }
    /// Where each address of the storage is drawn.
    const std::map<Index, QRectF>& cells() const { return cells_; }
    void paint(QPainter& painter) const;

private:
    void addLines(const QStringList& lines);
    void addGivens(const Question& question);
    void addGiven(const Question::Given& given, double left, double width);
    void addGrid(const Tensor& tensor, double left, double width);
    void addStorage(const Question& question);
    /// Adds a text, centred in a new row.
    void addText(const QString& text, int pixels, bool isBold, double gap);

    double width_ = kWidth;
    double height_ = 0;
    bool stacks_ = false;
    std::vector<std::function<void(QPainter&)>> parts_;
    std::map<Index, QRectF> cells_;
};

}  // namespace stridescope
