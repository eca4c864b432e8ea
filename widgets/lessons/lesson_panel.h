#pragma once

#include <QWidget>

#include "widgets/common/controls.h"
#include "widgets/lessons/page.h"
#include "widgets/lessons/practice.h"

namespace stridescope {

class PageText;

/// Writes a page's title, the lines that it is about, its text, and the hint or the verdict that the attempt has come
/// to.
void writePage(PageText& text, const Page& page, const QStringList& lines, const Attempt& attempt = {});
/// Writes how many of the questions were answered rightly, and how each went.
void writeScore(PageText& text, const Pages& pages, const Attempts& attempts);

/// Ends a text with a full stop, unless it is empty or has such a mark.
QString asSentence(const QString& text);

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
