#pragma once

#include <QWidget>

#include "widgets/lessons/page.h"

class QLabel;

namespace stridescope {

class PageText;

/// How a page's question ended.
struct Verdict {
    /// Empty if the answer was shown without one.
    QString guess;
    /// A failure if the question could not be asked of the worksheet as it is now.
    Result<Question> question;

    bool isRight() const { return question && question->accepts(guess.toStdString()); }
};

/// A page as it is read: its title, the lines that it is about, its text and, after the guess, the verdict.
void writePage(PageText& text, const Page& page, const QStringList& lines, const Verdict* verdict);

/// The text of the lines that lead to a page's own, which is the last.
QStringList linesOf(const Page& page, const Evaluation& evaluation);

/// The page in hand, with the buttons that turn it.
class LessonPanel : public QWidget {
public:
    LessonPanel(QAction* back, QAction* worksheet, QAction* next);

    PageText& text() const { return *text_; }
    void setPlace(const QString& place);

private:
    PageText* text_;
    QLabel* place_;
};

}  // namespace stridescope
