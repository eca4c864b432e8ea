#pragma once

#include <QHBoxLayout>
#include <QWidget>

namespace stridescope {

/// Two groups of controls at the ends of one row. Where that is too narrow, the second goes below the first.
class FoldingRow : public QWidget {
public:
    explicit FoldingRow(QWidget* parent = nullptr);

    void addLeading(QWidget* widget);
    void addTrailing(QWidget* widget);

    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;

private:
    QBoxLayout* both_ = new QBoxLayout(QBoxLayout::LeftToRight, this);
    QHBoxLayout* leading_ = new QHBoxLayout;
    QHBoxLayout* trailing_ = new QHBoxLayout;
};

}  // namespace stridescope
