#pragma once

#include <QWidget>

#include "widgets/common/controls.h"
#include "widgets/lessons/page.h"

namespace stridescope {

class PageText;

/// How a page's question ended.
struct Verdict {
    /// What the student guessed. Empty if the answer was shown without a guess.
    QString guess;
    /// A failure if the question could not be asked of the worksheet as it is now.
    Result<Question> question;

    bool isRight() const { return question && question->accepts(guess.toStdString()); }
};

/// Writes a page's title, the lines that it is about, its text and, after the guess, the verdict.
void writePage(PageText& text, const Page& page, const QStringList& lines, const Verdict* verdict);

/// Returns the text of the lines that lead to a page's own, which comes last.
QStringList linesOf(const Page& page, const Evaluation& evaluation);

/// The current page of a lesson, with the buttons that go back and on.
class LessonPanel : public QWidget {
public:
    LessonPanel(QAction* back, QAction* worksheet, QAction* next);

    PageText& text() const { return *text_; }
    void setPlace(const QString& place);

private:
    PageText* text_;
    QLabel* place_ = makeLabel({}, TextRole::Caption);
};

}  // namespace stridescope
