#pragma once

#include <QLineEdit>
#include <QWidget>

#include "widgets/values/colour_scale.h"

namespace stridescope {

/// Shows the colour map with fields for the ends of its range, and a key to the special marks (NaN, inf, ...).
class ColourLegend : public QWidget {
    Q_OBJECT

public:
    explicit ColourLegend(QWidget* parent = nullptr);

    /// Shows a scale; with `isRgb`, as three channel ramps in place of the map.
    void display(const ColourScale& scale, bool isRgb = false);
    /// Shows or hides the map and its range. A tensor with no finite cell has only marks.
    void setHasRange(bool hasRange);
    void setMarks(std::vector<ValueMark> marks);
    const std::vector<ValueMark>& marks() const { return marks_; }
    /// Names the colours of the two ends in place of the map, for a picture that has no other values. An empty
    /// list brings the map back.
    void nameEnds(const QStringList& names);
    /// Says how the range was chosen, after the marks.
    void setNote(const QString& note);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    void rangeChosen(const stridescope::ValueRange& range);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* /*event*/) override { place(); }

private:
    struct Key {
        QColor colour;
        ValueMark mark = ValueMark::None;
        QString name;

        int width() const;
    };

    std::vector<Key> keys() const;
    /// Whether to use the narrow layout: a thin ramp above the two fields, with the marks between them.
    bool isCramped() const;
    int fieldWidth() const;
    QRect bar() const;
    int marksWidth() const;
    void place();
    void paintRamp(QPainter& painter) const;
    void paintTicks(QPainter& painter, const Colouring& colouring) const;
    void paintEnds(QPainter& painter) const;
    void paintMarks(QPainter& painter) const;
    void takeTyped(QLineEdit* field);

    ColourScale scale_;
    bool isRgb_ = false;
    bool hasRange_ = true;
    std::vector<ValueMark> marks_;
    QStringList namesOfEnds_;
    QString note_;
    QLineEdit* lowest_ = new QLineEdit(this);
    QLineEdit* highest_ = new QLineEdit(this);
};

}  // namespace stridescope
