#include "widgets/lessons/page.h"

#include <QJsonArray>
#include <QJsonDocument>

#include "engine/syntax/parser.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

std::vector<Choice> choicesOf(const QJsonArray& list) {
    std::vector<Choice> choices;
    for (const QJsonValue choice : list) {
        choices.push_back({choice["text"].toString().toStdString(), choice["right"].toBool(),
                           choice["remark"].toString().toStdString()});
    }
    return choices;
}

void setUnlessEmpty(QJsonObject& json, const QString& key, const QString& text) {
    text.isEmpty() ? json.remove(key) : void(json[key] = text);
}

QJsonArray jsonOfChoices(const std::vector<Choice>& choices) {
    QJsonArray list;
    for (const auto& [text, isRight, remark] : choices) {
        QJsonObject json{{"text", qText(text)}};
        if (isRight) json["right"] = true;
        setUnlessEmpty(json, "remark", qText(remark));
        list.append(json);
    }
    return list;
}

}  // namespace

std::optional<std::size_t> Page::lineIn(const Evaluation& evaluation) const {
    const std::vector<LineResultPtr>& lines = evaluation.lines();
    if (lines.empty()) return std::nullopt;
    const Index saved = std::clamp<Index>(view["line"].toInteger(std::ssize(lines)), 1, std::ssize(lines)) - 1;
    const std::string source = view["source"].toString().toStdString();
    if (source.empty()) return saved;
    const std::vector<std::string> names = parseLine(source).names;
    const auto unlikeness = [&](Index position) {
        const LineResult& line = *lines[position];
        return std::pair(line.text == source                     ? 0
                         : !names.empty() && line.names == names ? 1
                                                                 : 2,
                         std::abs(position - saved));
    };
    Index best = saved;
    for (Index position = 0; position < std::ssize(lines); ++position) {
        if (unlikeness(position) < unlikeness(best)) best = position;
    }
    return best;
}

QJsonObject Page::viewIn(const Evaluation& evaluation, const Question* answered) const {
    QJsonObject shown = view;
    if (const std::optional<std::size_t> line = lineIn(evaluation)) shown["line"] = static_cast<qint64>(*line + 1);
    if (answered != nullptr && answered->answerStep) {
        shown["step"] = qint64{*answered->answerStep};
        shown.remove("access");
    }
    return shown;
}

QString Page::shownHint() const {
    return hint.trimmed().isEmpty() ? qText(kQuestionKinds[static_cast<std::size_t>(*question)].hint) : hint;
}

Result<Question> Page::pose(const Evaluation& evaluation, RunControl& control) const {
    QuestionSubject subject{lineIn(evaluation).value_or(0)};
    if (view["operation"].isDouble()) subject.operation = view["operation"].toInteger();
    subject.step = view["step"].toInteger();
    subject.operand = std::max<Index>(view["views"]["steps"]["operand"].toInteger(), 0);
    if (view["cell"].isArray()) {
        subject.cell.emplace();
        for (const auto& index : view["cell"].toArray()) subject.cell->push_back(index.toInteger(-1));
    }
    subject.cache =
        CacheGeometry::parse(view["views"]["cache"]["cache"].toString().toStdString()).value_or(CacheGeometry());
    subject.choices = choices;
    Question posed = TRY(poseQuestion(*question, evaluation, subject, control));
    if (!prompt.isEmpty()) posed.prompt = prompt.toStdString();
    return posed;
}

Pages pagesFromJson(const std::string& json) {
    Pages pages;
    for (const auto& entry : QJsonDocument::fromJson(QByteArray::fromStdString(json)).array()) {
        const QJsonObject stored = entry.toObject();
        const QJsonValue question = stored["question"];
        const auto* kind =
            std::ranges::find(kQuestionKinds, question["kind"].toString().toStdString(), &QuestionKindName::key);
        pages.push_back({stored["title"].toString(), stored["text"].toString(), stored["view"].toObject(),
                         kind != kQuestionKinds.end() ? std::optional(kind->kind) : std::nullopt,
                         question["prompt"].toString(), question["explanation"].toString(), stored["hint"].toString(),
                         stored["try"].toString(), choicesOf(question["choices"].toArray()), stored});
    }
    return pages;
}

std::string jsonOfPages(const Pages& pages) {
    QJsonArray list;
    for (const Page& page : pages) {
        QJsonObject json = page.stored;
        json["title"] = page.title;
        json["text"] = page.text;
        json["view"] = page.view;
        // The hint stands beside the question, since older versions keep unknown keys only there.
        setUnlessEmpty(json, "hint", page.hint);
        setUnlessEmpty(json, "try", page.activity);
        if (page.question) {
            QJsonObject question{{"kind", qText(kQuestionKinds[static_cast<std::size_t>(*page.question)].key)},
                                 {"prompt", page.prompt},
                                 {"explanation", page.explanation}};
            if (page.question == QuestionKind::Choice) question["choices"] = jsonOfChoices(page.choices);
            json["question"] = question;
        }
        list.append(json);
    }
    return QJsonDocument(list).toJson(QJsonDocument::Compact).toStdString();
}

}  // namespace stridescope
