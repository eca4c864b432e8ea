#include "widgets/common/boxes.h"

#include "widgets/common/theme.h"

namespace stridescope {
namespace {

template <typename Box>
Box* makeBox(std::initializer_list<BoxPart> parts, int spacing) {
    auto* box = new Box;
    box->setContentsMargins({});
    box->setSpacing(spacing);
    for (const BoxPart& part : parts) {
        if (part.widget != nullptr) {
            box->addWidget(part.widget, part.stretch);
        } else if (part.layout != nullptr) {
            box->addLayout(part.layout, part.stretch);
        } else {
            box->addStretch(part.stretch);
        }
    }
    return box;
}

}  // namespace

QHBoxLayout* makeRow(std::initializer_list<BoxPart> parts, int spacing) {
    return makeBox<QHBoxLayout>(parts, spacing);
}

QVBoxLayout* makeColumn(std::initializer_list<BoxPart> parts, int spacing) {
    return makeBox<QVBoxLayout>(parts, spacing);
}

QLayout* withMargins(QLayout* layout, const QMargins& margins, int spacing) {
    followTheme(layout, [=] {
        layout->setContentsMargins(margins * theme().scale);
        layout->setSpacing(theme().px(spacing));
    });
    return layout;
}

}  // namespace stridescope
