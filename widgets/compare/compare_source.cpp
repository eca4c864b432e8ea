#include "widgets/compare/compare_source.h"

#include <set>

#include "engine/syntax/load_line.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/selection.h"

namespace stridescope {
namespace {

/// Lists the files that `load` reads, leaving out those with one unnamed tensor unless `listsAll`. Raw bytes mean
/// nothing without their line.
std::vector<CompareSource> filesLoadedBy(const Evaluation& evaluation, bool listsAll) {
    std::vector<CompareSource> files;
    std::set<std::filesystem::path> seen;
    for (const LineResultPtr& line : evaluation.lines()) {
        if (line->files.empty() || std::ranges::count(line->operations, "load_raw", &Operation::name) > 0) continue;
        if (!listsAll && !LoadCall::in(line->text).value_or(LoadCall()).member) continue;
        for (const std::filesystem::path& path : line->files) {
            if (seen.insert(path).second) files.push_back(CompareSource::file(qPath(path)));
        }
    }
    return files;
}

CompareSource sourceOfBinding(const Evaluation::Binding& binding) {
    return {CompareSource::Kind::Name, qText(binding.name)};
}

}  // namespace

CompareSource CompareSource::file(const QString& path) {
    return {Kind::File, qPath(absolutePathOf(path))};
}

CompareSource CompareSource::fromJson(const QJsonObject& json) {
    if (const QString path = json["file"].toString(); !path.isEmpty()) return file(path);
    const QString name = json["name"].toString();
    return {name.isEmpty() ? Kind::None : Kind::Name, name};
}

QJsonObject CompareSource::toJson() const {
    return kind == Kind::None ? QJsonObject() : QJsonObject{{kind == Kind::File ? "file" : "name", text}};
}

QString CompareSource::title() const {
    return kind == Kind::File ? text.section(u'/', -1) : text;
}

Result<Tensor> CompareSource::tensorIn(const Evaluation& evaluation) const {
    const std::string name = text.toStdString();
    const std::optional<Evaluation::Binding> binding = evaluation.finalBinding(name);
    if (!binding) return fail(FailureKind::UnknownName, "No line of the worksheet binds {}.", name);
    if (!binding->value)
        return fail(FailureKind::InvalidArgument, "Line {}, which binds {}, failed.", binding->line + 1, name);
    if (const auto* tensor = binding->value->as<Tensor>()) return *tensor;
    return fail(FailureKind::TypeMismatch, "{} is {}, not a tensor.", name, binding->value->kindName());
}

bool lacksASide(const CompareSources& sources) {
    return std::ranges::count(sources, CompareSource::Kind::None, &CompareSource::kind) > 0;
}

std::vector<CompareSource> sourcesIn(const Evaluation& evaluation) {
    std::vector<CompareSource> sources = filesLoadedBy(evaluation, true);
    for (const Evaluation::Binding& binding : tensorBindingsOf(evaluation)) sources.push_back(sourceOfBinding(binding));
    return sources;
}

std::optional<CompareSources> twoDumpsIn(const Evaluation& evaluation) {
    const std::vector<CompareSource> files = filesLoadedBy(evaluation, false);
    return files.size() == 2 ? std::optional(CompareSources{files[0], files[1]}) : std::nullopt;
}

CompareSources likelySources(const Evaluation& evaluation, LineId chosen) {
    const std::vector<Evaluation::Binding> bindings = tensorBindingsOf(evaluation);
    if (bindings.size() < 2) return {bindings.empty() ? CompareSource() : sourceOfBinding(bindings[0])};
    const auto ofChosen =
        std::ranges::find(bindings, evaluation.positionOf(chosen).value_or(SIZE_MAX), &Evaluation::Binding::line);
    const std::size_t suspect = std::clamp<std::size_t>(ofChosen - bindings.begin(), 1, bindings.size() - 1);
    const auto countAt = [&](std::size_t position) { return bindings[position].value->as<Tensor>()->count(); };
    std::size_t reference = suspect - 1;
    while (reference > 0 && countAt(reference) != countAt(suspect)) --reference;
    if (countAt(reference) != countAt(suspect)) reference = suspect - 1;
    return {sourceOfBinding(bindings[reference]), sourceOfBinding(bindings[suspect])};
}

}  // namespace stridescope
