#include "widgets/compare/compare_options.h"

#include <QJsonArray>

#include "widgets/common/qt_text.h"

namespace stridescope {

CompareOptions CompareOptions::fromJson(const QJsonObject& json) {
    const auto number = [&](const char* key) {
        return json[key].toDouble(-1) >= 0 ? std::optional(json[key].toDouble()) : std::nullopt;
    };
    CompareOptions options{{number("rtol"), number("atol")}};
    if (json["order"] == "file") options.rules.order = PairOrder::File;
    options.rules.byValues = json["pairing"] == "values";
    if (const std::optional<DType> named = dtypeNamed(json["precision"].toString().toStdString());
        named && isFloat(*named))
        options.precision = named;
    for (const auto& text : json["renamings"].toArray()) {
        if (const Result<Renaming> rule = Renaming::parse(text.toString().toStdString()))
            options.rules.renamings.push_back(*rule);
    }
    return options;
}

QJsonObject CompareOptions::toJson() const {
    QJsonObject json;
    if (tolerance.relative) json["rtol"] = *tolerance.relative;
    if (tolerance.absolute) json["atol"] = *tolerance.absolute;
    if (rules.order == PairOrder::File) json["order"] = "file";
    if (rules.byValues) json["pairing"] = "values";
    if (precision) json["precision"] = qText(nameOf(*precision));
    QJsonArray texts;
    for (const Renaming& rule : rules.renamings) texts.append(qText(rule.text()));
    if (!texts.isEmpty()) json["renamings"] = texts;
    return json;
}

}  // namespace stridescope
