#pragma once

#include <QBoxLayout>

/// Qt's box layouts, made from a list of their parts. They have no margins, and by default the usual spacing.
namespace stridescope {

/// A widget or a layout in a box, and its share of the spare room.
struct BoxPart {
    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch = 0;

    BoxPart(QWidget* part, int share = 0) : widget(part), stretch(share) {}
    BoxPart(QLayout* part, int share = 0) : layout(part), stretch(share) {}
    /// Empty room that stretches.
    static BoxPart space(int share = 1) { return {static_cast<QWidget*>(nullptr), share}; }
};

QHBoxLayout* makeRow(std::initializer_list<BoxPart> parts, int spacing = -1);
QVBoxLayout* makeColumn(std::initializer_list<BoxPart> parts, int spacing = -1);

/// Gives a layout margins and a spacing that follow the theme's scale, and returns it.
QLayout* withMargins(QLayout* layout, const QMargins& margins, int spacing);

}  // namespace stridescope
