#include "widgets/lessons/lesson_panel.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/lessons/page_text.h"

namespace stridescope {
namespace {

void addVerdict(PageText& text, const Verdict& verdict) {
    if (!verdict.question)
        return text.addCallout({}, QObject::tr("No question."), qText(verdict.question.error().message),
                               theme().failure);
    const QString answer = qText(verdict.question->answer);
    const QString lead = verdict.isRight() ? QObject::tr("✓ Right: %1.").arg(answer)
                         : verdict.guess.isEmpty()
                             ? QObject::tr("The answer: %1.").arg(answer)
                             : QObject::tr("✗ You said: %1. The answer: %2.").arg(verdict.guess, answer);
    text.addCallout(qText(verdict.question->prompt), lead, qText(verdict.question->reason),
                    verdict.isRight()         ? theme().success
                    : verdict.guess.isEmpty() ? theme().accent
                                              : theme().failure);
}

}  // namespace

void writePage(PageText& text, const Page& page, const QStringList& lines, const Verdict* verdict) {
    text.setContent([&text, page, lines, ended = verdict != nullptr ? std::optional(*verdict) : std::nullopt] {
        text.addHeading(page.title);
        text.addCode(lines);
        text.addMarkdown(page.text);
        if (ended) addVerdict(text, *ended);
        if (ended && ended->question) text.addMarkdown(page.explanation);
    });
}

QStringList linesOf(const Page& page, const Evaluation& evaluation) {
    constexpr std::size_t kMaxLines = 5;
    constexpr qsizetype kLongestLine = 200;
    QStringList lines;
    if (const std::optional<std::size_t> own = page.lineIn(evaluation)) {
        for (const std::size_t position : linesBehind(evaluation, *own, kMaxLines))
            lines << ellipsized(qText(evaluation.lines()[position]->text), kLongestLine);
    }
    return lines;
}

LessonPanel::LessonPanel(QAction* back, QAction* worksheet, QAction* next) : text_(new PageText) {
    setRole(this, TextRole::Panel);
    setMinimumWidth(240);
    text_->setAccessibleName(tr("Lesson page"));
    place_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(makeButton(back));
    buttons->addWidget(makeButton(worksheet));
    buttons->addStretch();
    buttons->addWidget(makeButton(next));
    auto* column = new QVBoxLayout(this);
    column->addWidget(place_);
    column->addWidget(text_, 1);
    column->addLayout(buttons);
    followTheme(
        this, [column] { column->setContentsMargins(theme().px(12), theme().px(10), theme().px(10), theme().px(10)); });
}

void LessonPanel::setPlace(const QString& place) {
    place_->setText(place);
}

}  // namespace stridescope
