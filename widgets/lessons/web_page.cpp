#include "widgets/lessons/web_page.h"

#include <QCryptographicHash>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QPainter>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/export/svg_device.h"
#include "widgets/lessons/lesson_panel.h"
#include "widgets/lessons/markdown.h"
#include "widgets/lessons/question_slide.h"

// Every text of the user's goes through `escaped` or `htmlOfMarkdown`, or is drawn. A pattern gets all its arguments
// in one call, since a second `arg` would fill a "%1" that the first one brought.
namespace stridescope {
namespace {

constexpr double kNarrowSlide = 360;

QString escaped(const QString& text) {
    return text.toHtmlEscaped();
}

QString escaped(std::string_view text) {
    return qText(text).toHtmlEscaped();
}

/// Returns nothing if there is nothing to put in it.
QString filled(const char* pattern, const QString& html) {
    return html.isEmpty() ? QString() : QString::fromUtf8(pattern).arg(html);
}

QString contentOfResource(const QString& name) {
    QFile file(":/web/" + name);
    file.open(QIODevice::ReadOnly);
    return QString::fromUtf8(file.readAll());
}

QString pictureHtml(const QString& kind, const QString& svg, const QString& style = {}) {
    return QStringLiteral("<div class=\"picture %1\"%2>%3</div>\n").arg(kind, filled(" style=\"%1\"", style), svg);
}

/// Frames differ in few shapes, so each shape is kept once, and a frame is a list of runs of them.
QString packedFrames(const WebFigure& figure) {
    QJsonArray shapes;
    QHash<QString, qsizetype> places;
    QJsonArray pictures;
    for (const WebFigure::Picture& picture : figure.pictures) {
        QJsonArray frames;
        for (const QString& frame : picture.frames) {
            std::vector<std::pair<qint64, qint64>> runs;
            for (const QString& shape : frame.split(u'\n')) {
                const qsizetype place = places.value(shape, shapes.size());
                if (place == shapes.size()) shapes.append(places.insert(shape, place).key());
                if (runs.empty() || runs.back().first + runs.back().second != place) runs.emplace_back(place, 0);
                ++runs.back().second;
            }
            QJsonArray list;
            for (const auto& [first, count] : runs) list.append(QJsonArray{first, count});
            frames.append(list);
        }
        pictures.append(frames);
    }
    const QJsonObject json{
        {"shapes", shapes}, {"pictures", pictures}, {"labels", QJsonArray::fromStringList(figure.labels)}};
    // Qt puts the length before the zlib stream.
    return QString::fromLatin1(qCompress(QJsonDocument(json).toJson(QJsonDocument::Compact)).mid(4).toBase64());
}

QString figureHtml(const WebFigure& figure) {
    QString views;
    QString inspector;
    for (const auto& [kind, frames] : figure.pictures)
        (kind == "inspector" ? inspector : views) += pictureHtml(kind, frames[figure.shown]);
    if (figure.labels.size() < 2) return filled("<figure>%1</figure>\n", views + inspector);
    return QStringLiteral(R"(<figure data-frames="%1">%2<div class="transport"><button type="button">%3</button>)"
                          R"(<input type="range" max="%4" value="%5" aria-label="%6" autocomplete="off">)"
                          "<output>%7</output></div>%8</figure>\n")
        .arg(packedFrames(figure), views, QObject::tr("Play"), QString::number(figure.labels.size() - 1),
             QString::number(figure.shown), QObject::tr("Step"), escaped(figure.labels[figure.shown]),
             inspector + filled("<figcaption>%1</figcaption>", escaped(figure.caption)));
}

/// A button lies over each cell of the storage.
QString slideHtml(const Question& question, const QString& kind, double width) {
    constexpr double kMargin = 3;
    const QuestionSlide slide = QuestionSlide::ofTensors(question, width);
    if (slide.size().isEmpty()) return {};
    const QSize size = slide.size().grownBy(QMarginsF() + kMargin).toSize();
    SvgDevice svg(size, qText(question.prompt));
    QPainter painter(&svg);
    painter.translate(kMargin, kMargin);
    slide.paint(painter);
    painter.end();
    QString html = svg.element();
    for (const auto& [address, cell] : slide.cells()) {
        const QRectF share = QTransform::fromScale(100.0 / size.width(), 100.0 / size.height())
                                 .mapRect(cell.translated(kMargin, kMargin));
        html += qText(fmt::format(R"(<button type="button" value="{0}" aria-label="Address {0}" )"
                                  R"(style="left:{1:.2f}%;top:{2:.2f}%;width:{3:.2f}%;height:{4:.2f}%"></button>)",
                                  address, share.left(), share.top(), share.width(), share.height()));
    }
    return pictureHtml(kind, html, QStringLiteral("max-width:%1px").arg(size.width() * 9 / 8));
}

QString keyOf(const Question& question) {
    QJsonArray slips;
    for (const auto& [guess, remark] : question.slips)
        slips.append(QJsonObject{{"guess", qText(guess)}, {"remark", asSentence(qText(remark))}});
    QJsonObject key{{"answer", qText(question.answer)}, {"isTyped", question.takesText}, {"slips", slips}};
    if (question.range) key["range"] = QJsonArray{question.range->first, question.range->second};
    key["roundings"] = QJsonArray::fromVariantList(QVariantList(question.roundings.begin(), question.roundings.end()));
    return QString::fromUtf8(QJsonDocument(key).toJson(QJsonDocument::Compact));
}

QString questionHtml(const Page& page, const Question& question) {
    QString answers;
    if (question.takesText) {
        answers = QStringLiteral(R"(<input aria-label="%1" placeholder="%2" maxlength="200" autocapitalize="off" )"
                                 R"(spellcheck="false"><button type="submit">%3</button>)")
                      .arg(QObject::tr("Your answer"),
                           question.storage ? QObject::tr("or type its address") : QObject::tr("Your answer"),
                           QObject::tr("Check"));
    }
    for (const std::string& choice : question.choices)
        answers += filled(R"(<button type="button" class="choice" value="%1">%1</button>)", escaped(choice));
    const QString hint = htmlOfMarkdown(page.shownHint());
    return QStringLiteral(R"(<form data-key="%1" autocomplete="off"><fieldset>%2<p class="prompt">%3</p>%4)"
                          R"(<div class="answers">%5</div></fieldset><p class="verdict" role="status"></p>%6</form>)")
        .arg(escaped(keyOf(question)), filled("<p>%1</p>", escaped(question.premise)), escaped(question.prompt),
             slideHtml(question, "wide", QuestionSlide::kWidth) + slideHtml(question, "narrow", kNarrowSlide), answers,
             hint.isEmpty() ? hint
                            : QStringLiteral(R"(<details class="hint"><summary>%1</summary>%2</details>)")
                                  .arg(QObject::tr("Hint"), hint));
}

QString linesHtml(const QStringList& lines) {
    QStringList html;
    for (const QString& line : lines) html << escaped(line.trimmed());
    if (!html.isEmpty()) html.last() = filled("<strong>%1</strong>", html.last());
    return filled("<pre>%1</pre>\n", html.join(u'\n'));
}

}  // namespace

void WebPage::add(const WebSection& section) {
    const auto& [page, lines, failure, question, figure] = section;
    const bool asks = question && *question;
    QString body = figureHtml(figure);
    if (const QString activity = htmlOfMarkdown(page.activity); !activity.isEmpty())
        body += QStringLiteral("<aside><strong>%1</strong>%2</aside>\n").arg(QObject::tr("In the program"), activity);
    if (!asks || !failure.endsWith(qText((*question)->reason)) || (*question)->reason.empty())
        body.prepend(filled("<p class=\"failure\">%1</p>\n", escaped(failure)));
    if (asks) {
        const Question& asked = **question;
        body = questionHtml(page, asked) + QStringLiteral(R"(<details class="solution"><summary>%1</summary>)"
                                                          R"(<p class="answer"><strong>%2</strong> %3</p>%4</details>)")
                                               .arg(QObject::tr("Show the answer"),
                                                    escaped(asSentence(qText(asked.answer))), escaped(asked.reason),
                                                    htmlOfMarkdown(page.explanation) + body);
    } else if (question) {
        body.prepend(filled("<p class=\"failure\">%1</p>\n",
                            escaped(QObject::tr("No question. %1").arg(qText(question->error().message)))));
    }
    hasQuestions_ = hasQuestions_ || asks;
    ++added_;
    // The first page's title is the lesson's, and stands above.
    sections_ += QStringLiteral("<section id=\"page-%1\"><p class=\"place\">%2</p>%3\n%4</section>\n")
                     .arg(QString::number(added_), QObject::tr("%1 of %2").arg(added_).arg(count_),
                          added_ == 1 ? QString() : filled("<h2>%1</h2>", escaped(page.title)),
                          linesHtml(lines) + htmlOfMarkdown(page.text) + body);
}

QString WebPage::html() const {
    const Theme& look = theme();
    QString colours;
    for (const auto& [name, colour] : {std::pair("paper", look.paper),
                                       {"shade", look.shade},
                                       {"ink", look.ink},
                                       {"muted", look.muted},
                                       {"faint", look.faint},
                                       {"grid", look.grid},
                                       {"accent", look.accent},
                                       {"failure", look.failure},
                                       {"success", look.success}})
        colours += QStringLiteral("--%1:%2;").arg(name, colour.name());
    const QString script = contentOfResource("lesson.js");
    const QByteArray digest = QCryptographicHash::hash(script.toUtf8(), QCryptographicHash::Sha256).toBase64();
    const QString score =
        QStringLiteral(R"(<section id="score"><h2>%1</h2><output></output><button type="button">%2</button></section>)")
            .arg(QObject::tr("Your score"), QObject::tr("Start again"));
    return contentOfResource("lesson.html")
        .arg(QString::fromLatin1(digest), escaped(title_), ":root{" + colours + "}\n" + contentOfResource("lesson.css"),
             hasQuestions_ ? sections_ + score : sections_, script);
}

}  // namespace stridescope
