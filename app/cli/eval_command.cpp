#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/cli/array_text.h"
#include "app/cli/save_flags.h"
#include "app/cli/sheet.h"
#include "engine/core/text.h"
#include "engine/ops/access.h"
#include "engine/stepping/explanation.h"

namespace stridescope::cli {
namespace {

/// Numbers the storages of a worksheet from 1, in the order in which they appear.
class StorageNumbers {
public:
    std::size_t of(const Tensor& tensor) {
        return numbers_.try_emplace(tensor.storageId(), numbers_.size() + 1).first->second;
    }

private:
    std::map<StorageId, std::size_t> numbers_;
};

/// Returns the JSON of a line's `value`, as text, since a Json cannot hold an integer past 64 bits.
std::string valueJsonOf(const Value& value) {
    if (value.wideInteger) return fmt::format("{}", *value.wideInteger);
    if (const auto* number = value.as<Scalar>()) return jsonText(jsonOf(*number));
    const auto* sequence = value.as<Sequence>();
    if (sequence == nullptr || sequence->depth > 1) return jsonText(value.text());
    std::vector<std::string> items;
    for (const Value& item : *sequence->items) items.push_back(valueJsonOf(item));
    return fmt::format("[{}]", fmt::join(items, ","));
}

Json tensorJsonOf(const Tensor& tensor, StorageNumbers& storages) {
    Json bands;
    for (const Band& band : tensor.plan() ? tensor.plan()->leaves() : std::vector<Band>())
        bands.push_back({band.first, band.rows});
    Json json{{"dtype", nameOf(tensor.dtype)},
              {"shape", tensor.shape()},
              {"strides", tensor.plan() ? Json() : Json(tensor.layout.strides)},
              {"offset", tensor.plan() ? Json() : Json(tensor.layout.offset)},
              {"storage", storages.of(tensor)},
              {"fill", jsonOf(tensor.fill)},
              {"workers", tensor.workers},
              {"bands", std::move(bands)},
              {"inside", tensor.isInside()}};
    if (tensor.rank() == 0) {
        if (const Cell cell = valueAtFlat(tensor, 0); cell.value) json["value"] = jsonOf(*cell.value);
    }
    return json;
}

/// The differences of a line's operations, each of them once.
std::vector<std::string> differencesOf(const LineResult& line) {
    std::vector<std::string> all;
    for (const Operation& operation : line.operations) {
        for (const std::string& difference : operation.differences) {
            if (std::ranges::count(all, difference) == 0) all.push_back(difference);
        }
    }
    return all;
}

void printLinesAsJson(const Evaluation& evaluation, const Json& printed) {
    StorageNumbers storages;
    JsonListPrinter entries("lines");
    // Finding the column costs as much as the line is long, and any number of lines may carry its failure.
    std::map<LineId, Json> carriedErrors;
    for (const LineResultPtr& line : evaluation.lines()) {
        if (line->kind == LineKind::Nothing) continue;
        Json entry{{"line", *evaluation.positionOf(line->id) + 1}, {"name", nullptr}};
        if (!line->names.empty())
            entry[line->kind == LineKind::Write ? "writes" : "name"] = fmt::format("{}", fmt::join(line->names, ", "));
        if (line->failure && line->failureOrigin != line->id) {
            Json& error = carriedErrors[line->failureOrigin];
            if (error.is_null()) error = errorOf(*line, evaluation);
            entry["error"] = error;
        } else if (line->failure) {
            entry["error"] = errorOf(*line, evaluation);
        } else {
            if (line->tensor() != nullptr) entry.update(tensorJsonOf(*line->tensor(), storages));
            entry["seconds"] = line->seconds;
        }
        for (const Operation& operation : line->operations) {
            for (const std::string& note : operation.notes) entry["notes"].push_back(note);
        }
        for (const std::string& difference : differencesOf(*line)) entry["differences"].push_back(difference);
        const bool isPlain = !line->failure && line->tensor() == nullptr;
        isPlain ? entries.add(entry, "value", valueJsonOf(*line->value)) : entries.add(entry);
    }
    entries.finish(printed.empty() ? Json::object() : Json{{"printed", printed}});
}

std::string firstValuesOf(const Tensor& tensor) {
    constexpr Index kShown = 6;
    std::vector<std::string> texts;
    for (Index flat = 0; flat < std::min(tensor.count(), kShown); ++flat) {
        const Cell cell = valueAtFlat(tensor, flat);
        texts.push_back(cell.value ? cell.value->text() : cell.code == AccessCode::Outside ? "(out of bounds)" : "?");
    }
    return fmt::format("{}{}", fmt::join(texts, " "), tensor.count() > kShown ? " …" : "");
}

void printLinesAsTable(const Evaluation& evaluation) {
    StorageNumbers storages;
    std::vector<std::vector<std::string>> rows{{"line", "name", "result", "layout", "storage", "time", "values"}};
    for (const LineResultPtr& line : evaluation.lines()) {
        if (line->kind == LineKind::Nothing) continue;
        auto& row = rows.emplace_back(std::vector{std::to_string(*evaluation.positionOf(line->id) + 1),
                                                  fmt::format("{}", fmt::join(line->names, ", "))});
        row.push_back(line->value ? line->value->text()
                                  : fmt::format("failed: {} in line {}", nameOf(line->failure->kind),
                                                *evaluation.positionOf(line->failureOrigin) + 1));
        if (const Tensor* tensor = line->tensor()) {
            const Layout& layout = tensor->layout;
            row.push_back(tensor->plan() ? countText(tensor->plan()->leafCount(), "band")
                                         : fmt::format("{} + {}", layout.offset, tupleText(layout.strides)));
            row.push_back(fmt::format("{} {}", storages.of(*tensor), nameOf(line->operations.back().kind)));
            row.push_back(durationText(line->seconds * 1e9));
            row.push_back(firstValuesOf(*tensor));
        }
        for (const std::string& note :
             line->loop() != nullptr ? line->operations.back().notes : std::vector<std::string>())
            rows.push_back({"", "", "note: " + note});
        for (const std::string& difference : differencesOf(*line)) rows.push_back({"", "", "note: " + difference});
    }
    printTable(rows);
}

/// Formats what each of these names holds at the end of the worksheet. A name whose line failed is left out.
Result<Json> printedTextsOf(const std::vector<std::string>& names, const Evaluation& evaluation) {
    Json texts = Json::object();
    for (const std::string& name : names) {
        const std::optional<Value> value = TRY(bindingNamed(evaluation, name)).value;
        if (!value) continue;
        const auto* tensor = value->as<Tensor>();
        RunControl control;
        const Result<std::string> text =
            tensor != nullptr ? hold(*tensor, control).and_then(arrayText) : printable(value->text());
        if (!text) return fail(text.error().kind, "{} cannot be printed. {}", name, text.error().message);
        texts[name] = *text;
    }
    return texts;
}

struct EvalOptions {
    SheetFlags sheet;
    SaveFlags saves;
    std::optional<Index> repeat;
    std::vector<std::string> printed;

    std::vector<Flag> flags() {
        std::vector<Flag> all = sheet.flags();
        for (Flag& flag : saves.flags()) all.push_back(std::move(flag));
        all.push_back({"--repeat", &repeat, "Compute each line N times, and give the shortest time", "N"});
        all.push_back(
            {"--print", &printed, "Show this tensor as NumPy would, in place of the table; may be repeated", "NAME"});
        return all;
    }

    Result<ExitStatus> run() const {
        constexpr Index kMaxRepeats = 1'000'000;
        if (repeat && (*repeat < 1 || *repeat > kMaxRepeats))
            return fail(FailureKind::InvalidArgument, "--repeat takes 1 to {}, not {}.", kMaxRepeats, *repeat);
        TRY(saves.check());
        const Session session = TRY(sheet.session());
        const EvaluationPtr evaluation =
            TRY(AnnouncingControl().evaluate(session.worksheet, {.repeat = static_cast<int>(repeat.value_or(1))}));
        const Json texts = TRY(printedTextsOf(printed, *evaluation));
        // Files come first, since printing into a closed pipe ends the process.
        ExitStatus status = TRY(saves.write(session, *evaluation, sheet.guardFor(session, *evaluation)));
        printAssumptions(*evaluation);
        if (sheet.json) {
            printLinesAsJson(*evaluation, texts);
        } else if (printed.empty()) {
            printLinesAsTable(*evaluation);
        } else {
            for (const Json& text : texts) fmt::print("{}\n", text.get<std::string>());
        }
        for (const LineResultPtr& line : evaluation->lines()) {
            if (line->failure) status = std::max(status, ExitStatus::Failed);
            if (line->failure && line->failureOrigin == line->id) printFailure(*line, *evaluation);
        }
        return status;
    }
};

}  // namespace

Command evalCommand() {
    return commandOf<EvalOptions>("eval", "Compute a worksheet and list what each line gives");
}

}  // namespace stridescope::cli
