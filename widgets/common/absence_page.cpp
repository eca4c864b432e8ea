#include "widgets/common/absence_page.h"

#include <QLabel>
#include <QPushButton>

#include "engine/io/file_formats.h"
#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

AbsencePage::AbsencePage(Selection& selection, QWidget* parent) : QWidget(parent), selection_(selection) {
    detail_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(60, 20, 60, 20);
    column->setSpacing(12);
    column->addStretch(2);
    for (QLabel* label : {heading_, detail_}) {
        label->setAlignment(Qt::AlignCenter);
        column->addWidget(label);
    }
    column->addLayout(offers_);
    column->addStretch(3);
}

QString AbsencePage::text() const {
    return heading_->text() + u'\n' + detail_->text();
}

void AbsencePage::say(const QString& heading, const QString& detail, bool isFailure) {
    heading_->setText(heading);
    detail_->setText(detail);
    setRole(detail_, isFailure ? TextRole::Failure : TextRole::Plain);
    // Later, since it may be the click on one of them that led here.
    while (const std::unique_ptr<QLayoutItem> item{offers_->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
}

void AbsencePage::offer(const QString& text, const std::function<void()>& run) {
    auto* button = new QPushButton(QString(text).replace(u'&', "&&"));
    connect(button, &QPushButton::clicked, this, run);
    offers_->addWidget(button, 0, Qt::AlignHCenter);
}

void AbsencePage::explainLine() {
    const LineResultPtr line = selection_.line();
    if (selection_.lineId() == 0) {
        return say(tr("No tensor yet"), tr("Type a line such as  x = arange(24).reshape(2, 3, 4),  press New tensor, "
                                           "or drop a %1 file here.")
                                            .arg(qText(io::savedExtensionsText())));
    }
    if (!line) return say(tr("Computing…"), {});
    if (line->failure) {
        const Failure& failure = *line->failure;
        say(tr("%1 in %2: this line gave no tensor").arg(qText(nameOf(failure.kind)), qText(failure.operation)),
            qText(failure.message), true);
        const std::optional<std::size_t> origin = selection_.evaluation()->positionOf(line->failureOrigin);
        if (origin && line->failureOrigin != line->id) {
            offer(tr("Go to line %1, where it began").arg(*origin + 1),
                  [this, line] { selection_.choose(line->failureOrigin); });
        }
    } else if (line->value) {
        say(qText(line->value->text()),
            tr("This is %1. Only a tensor has a storage, a layout and steps.").arg(qText(line->value->kindName())));
    } else {
        return say(tr("This line computes nothing"), tr("Choose a line that gives a tensor, or type one."));
    }
    constexpr Index kMaxOffers = 4;
    const Index count = std::ssize(line->operations);
    for (auto index = static_cast<int>(std::max<Index>(count - 1 - kMaxOffers, 0)); index < count - 1; ++index) {
        if (!line->operations[index].result) continue;
        offer(tr("Look at %1").arg(qText(indexableLabel(line->operations[index].label))),
              [this, line, index] { selection_.choose(line->id, index); });
    }
}

}  // namespace stridescope
