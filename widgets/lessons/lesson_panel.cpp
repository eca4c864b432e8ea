#include "widgets/lessons/lesson_panel.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/lessons/page_text.h"

namespace stridescope {
namespace {

void addVerdict(PageText& text, const Attempt& attempt) {
    const Question* question = attempt.answered();
    if (question == nullptr)
        return text.addCallout({}, QObject::tr("No question."), qText(attempt.ended->error().message), theme().failure);
    const QString answer = asSentence(qText(question->answer));
    const bool isUntried = attempt.guesses.isEmpty();
    const QString lead =
        attempt.isRight() ? QObject::tr("✓ Right: %1").arg(answer)
        : isUntried       ? QObject::tr("The answer: %1").arg(answer)
                    : QObject::tr("✗ You said: %1 The answer: %2").arg(asSentence(attempt.guesses.last()), answer);
    text.addCallout(qText(question->prompt), lead, qText(question->reason),
                    attempt.isRight() ? theme().success
                    : isUntried       ? theme().accent
                                      : theme().failure);
}

QString outcomeOf(const Attempt& attempt) {
    if (!attempt.isRight()) return attempt.ended ? QObject::tr("answer shown") : QObject::tr("not answered");
    const QString tries = attempt.guesses.size() == 1 ? QObject::tr("right at once")
                                                      : QObject::tr("right at try %1").arg(attempt.guesses.size());
    return attempt.isHinted ? QObject::tr("%1, with the hint").arg(tries) : tries;
}

}  // namespace

QString asSentence(const QString& text) {
    return text.isEmpty() || QStringView(u".!?…").contains(text.back()) ? text : text + u'.';
}

void writePage(PageText& text, const Page& page, const QStringList& lines, const Attempt& attempt) {
    text.setContent([&text, page, lines, attempt] {
        text.addHeading(page.title);
        text.addCode(lines);
        text.addMarkdown(page.text);
        if (page.question && !attempt.ended) {
            if (attempt.isHinted) text.addMarkdown(page.shownHint(), QObject::tr("Hint"), true);
            return;
        }
        if (attempt.ended) addVerdict(text, attempt);
        if (attempt.answered() != nullptr) text.addMarkdown(page.explanation);
        text.addMarkdown(page.activity, QObject::tr("Try it"));
    });
}

void writeScore(PageText& text, const Pages& pages, const Attempts& attempts) {
    std::vector<std::pair<QString, Attempt>> asked;
    int right = 0;
    int atOnce = 0;
    for (std::size_t page = 0; page < pages.size(); ++page) {
        const Attempt attempt = attempts.contains(page) ? attempts.at(page) : Attempt();
        if (!pages[page].question || (attempt.ended && !*attempt.ended)) continue;
        asked.emplace_back(QStringLiteral("%1. %2").arg(page + 1).arg(pages[page].title), attempt);
        right += attempt.isRight() ? 1 : 0;
        atOnce += attempt.isRight() && attempt.guesses.size() == 1 ? 1 : 0;
    }
    text.setContent([&text, asked, right, atOnce] {
        text.addHeading(QObject::tr("Your score"));
        text.addCallout({}, QObject::tr("%1 of %2 right,").arg(right).arg(asked.size()),
                        QObject::tr("%1 at the first try.").arg(atOnce), theme().accent);
        for (const auto& [title, attempt] : asked) {
            text.addEntry(title, (attempt.isRight() ? "✓ " : "") + outcomeOf(attempt),
                          attempt.isRight() ? theme().success : theme().muted);
        }
    });
}

QStringList linesOf(const Page& page, const Evaluation& evaluation) {
    constexpr std::size_t kMaxLines = 5;
    constexpr qsizetype kLongestLine = 600;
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
