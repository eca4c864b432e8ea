#pragma once

#include <QJsonObject>

#include "engine/lessons/question.h"

namespace stridescope {

/// One page of a lesson. docs/lessons.md describes how a session holds it.
struct Page {
    static constexpr qsizetype kLongestText = 20'000;

    /// The first page's is also the lesson's.
    QString title;
    /// Markdown, as `explanation` is.
    QString text;
    /// As a session's view, with two keys more: "source", the text of its line, and "inspector".
    QJsonObject view;
    std::optional<QuestionKind> question;
    /// In place of the engine's wording of the question, unless it is empty.
    QString prompt;
    /// Shown after the guess.
    QString explanation;
    /// As it was read, so that saving keeps what a later version of the program wrote.
    QJsonObject stored;

    /// Its line by position, found again by its text or its name if lines were added or moved since.
    std::optional<std::size_t> lineIn(const Evaluation& evaluation) const;
    /// It must have a question.
    Result<Question> pose(const Evaluation& evaluation, RunControl& control) const;
};

using Pages = std::vector<Page>;

/// From Session::pages. What is missing or of the wrong type is left empty.
Pages pagesFromJson(const std::string& json);
std::string jsonOfPages(const Pages& pages);

}  // namespace stridescope
