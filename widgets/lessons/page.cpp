#include "widgets/lessons/page.h"

#include <QJsonArray>
#include <QJsonDocument>

#include "engine/syntax/parser.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

std::optional<std::size_t> Page::lineIn(const Evaluation& evaluation) const {
    const std::vector<LineResultPtr>& lines = evaluation.lines();
    if (lines.empty()) return std::nullopt;
    const Index hint = std::clamp<Index>(view["line"].toInteger(std::ssize(lines)), 1, std::ssize(lines)) - 1;
    const std::string source = view["source"].toString().toStdString();
    if (source.empty()) return hint;
    const std::vector<std::string> names = parseLine(source).names;
    const auto unlikeness = [&](Index position) {
        const LineResult& line = *lines[position];
        return std::pair(line.text == source                     ? 0
                         : !names.empty() && line.names == names ? 1
                                                                 : 2,
                         std::abs(position - hint));
    };
    Index best = hint;
    for (Index position = 0; position < std::ssize(lines); ++position) {
        if (unlikeness(position) < unlikeness(best)) best = position;
    }
    return best;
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
                         question["prompt"].toString(), question["explanation"].toString(), stored});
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
        if (page.question) {
            json["question"] =
                QJsonObject{{"kind", qText(kQuestionKinds[static_cast<std::size_t>(*page.question)].key)},
                            {"prompt", page.prompt},
                            {"explanation", page.explanation}};
        }
        list.append(json);
    }
    return QJsonDocument(list).toJson(QJsonDocument::Compact).toStdString();
}

}  // namespace stridescope
