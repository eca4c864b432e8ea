#pragma once

#include <QWidget>

#include "widgets/values/colour_scale.h"

class QLineEdit;

namespace stridescope {

/// The colour map between the two ends of its range, which can be typed over, and what each mark means.
class ColourLegend : public QWidget {
    Q_OBJECT

public:
    explicit ColourLegend(QWidget* parent = nullptr);

    /// With `isRgb`, it shows the three channels in place of the map.
    void display(const ColourScale& scale, bool isRgb = false);
    /// Without one, as for a tensor that has no finite cell, it shows the marks alone.
    void setHasRange(bool hasRange);
    void setMarks(std::vector<ValueMark> marks);
    const std::vector<ValueMark>& marks() const { return marks_; }

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    void rangeChosen(const stridescope::ValueRange& range);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// Then the ramp is a thin line above the two fields, and the marks lie between them.
    bool isCramped() const;
    int fieldWidth() const;
    QRect bar() const;
    int marksWidth() const;
    void place();
    void paintRamp(QPainter& painter) const;
    void paintEnds(QPainter& painter) const;
    void paintMarks(QPainter& painter) const;
    void takeTyped(QLineEdit* field);

    ColourScale scale_;
    bool isRgb_ = false;
    bool hasRange_ = true;
    std::vector<ValueMark> marks_;
    QLineEdit* lowest_;
    QLineEdit* highest_;
};

}  // namespace stridescope
