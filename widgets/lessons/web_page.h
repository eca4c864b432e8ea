#pragma once

#include "widgets/lessons/page.h"

/// A lesson as one HTML file that needs nothing else. resources/web has its style and its script.
namespace stridescope {

/// A page's view as SVG, frame by frame.
struct WebFigure {
    /// One drawing of it: "wide" or "narrow", of which a screen shows one, or the "inspector".
    struct Picture {
        QString kind;
        std::vector<QString> frames;
    };

    std::vector<Picture> pictures;
    /// One for each frame. Without a walk there is a single frame.
    QStringList labels;
    /// The frame of the page's own step.
    qsizetype shown = 0;
    QString caption;
};

struct WebSection {
    Page page;
    QStringList lines;
    /// Why its line fails, if it does.
    QString failure;
    std::optional<Result<Question>> question;
    WebFigure figure;
};

class WebPage {
public:
    WebPage(QString title, qsizetype sections) : title_(std::move(title)), count_(sections) {}

    /// Starts the ids of the next section's SVG, which are all in one document.
    QString idPrefix() const { return QStringLiteral("p%1").arg(added_ + 1); }
    void add(const WebSection& section);
    /// In the colours of the current theme, as the figures are.
    QString html() const;

private:
    QString title_;
    qsizetype count_;
    qsizetype added_ = 0;
    bool hasQuestions_ = false;
    QString sections_;
};

}  // namespace stridescope
