#pragma once

#include <QJsonObject>

#include "engine/lessons/question.h"

namespace stridescope {

/// One page of a lesson. docs/lessons.md describes how a session holds it.
struct Page {
    static constexpr qsizetype kLongestText = 20'000;

    /// The title of the first page is also that of the lesson.
    QString title;
    /// Markdown, as `explanation` is.
    QString text;
    /// The view as a session stores it, with two keys more: "source", the text of its line, and "inspector".
    QJsonObject view;
    std::optional<QuestionKind> question;
    /// Replaces the engine's wording of the question, unless it is empty.
    QString prompt;
    /// Shown once the question has ended.
    QString explanation;
    /// Markdown. It replaces the hint of the question's kind, unless it is empty.
    QString hint;
    /// Markdown: what to do in the window. A web page sets it apart.
    QString activity;
    std::vector<Choice> choices;
    /// The page as it was read, so that saving keeps what a later version of the program wrote.
    QJsonObject stored;

    /// Returns the position of the page's line, which is found by its text or its name if lines were added or moved.
    std::optional<std::size_t> lineIn(const Evaluation& evaluation) const;
    /// Returns the view with the line where it is now and, if an answer is given, with the step that shows that.
    QJsonObject viewIn(const Evaluation& evaluation, const Question* answered) const;
    /// Returns the hint to its question, which it must have. It may be empty.
    QString shownHint() const;
    /// Computes the page's question, which it must have, with its answer.
    Result<Question> pose(const Evaluation& evaluation, RunControl& control) const;
};

using Pages = std::vector<Page>;

/// Parses Session::pages. What is missing or of the wrong type is left empty.
Pages pagesFromJson(const std::string& json);
std::string jsonOfPages(const Pages& pages);

}  // namespace stridescope
