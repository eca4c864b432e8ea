#include <fmt/format.h>

#include <map>

#include "app/cli/sheet.h"
#include "engine/core/text.h"
#include "engine/io/tensor_file.h"
#include "engine/ops/access.h"
#include "engine/session/data_survey.h"
#include "engine/session/session_pack.h"
#include "engine/stepping/explanation.h"
#include "engine/values/plain_values.h"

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

Json plainJsonOf(const Value& value) {
    if (const auto* number = value.as<Scalar>()) return jsonOf(*number);
    const auto* sequence = value.as<Sequence>();
    if (sequence == nullptr || sequence->depth > 1) return value.text();
    Json items = Json::array();
    for (const Value& item : *sequence->items) items.push_back(plainJsonOf(item));
    return items;
}

Json tensorJsonOf(const Tensor& tensor, StorageNumbers& storages) {
    Json bands;
    for (const Band& band : tensor.plan() ? tensor.plan()->leaves() : std::vector<Band>())
        bands.push_back({band.first, band.rows});
    return {{"dtype", nameOf(tensor.dtype)},
            {"shape", tensor.shape()},
            {"strides", tensor.plan() ? Json() : Json(tensor.layout.strides)},
            {"offset", tensor.plan() ? Json() : Json(tensor.layout.offset)},
            {"storage", storages.of(tensor)},
            {"fill", jsonOf(tensor.fill)},
            {"workers", tensor.workers},
            {"bands", std::move(bands)},
            {"inside", tensor.isInside()}};
}

void printLinesAsJson(const Evaluation& evaluation) {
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
            entry.update(line->tensor() != nullptr ? tensorJsonOf(*line->tensor(), storages)
                                                   : Json{{"value", plainJsonOf(*line->value)}});
            entry["seconds"] = line->seconds;
        }
        for (const Operation& operation : line->operations) {
            for (const std::string& note : operation.notes) entry["notes"].push_back(note);
        }
        entries.add(entry);
    }
    entries.finish();
}

std::string firstValuesOf(const Tensor& tensor) {
    constexpr Index kShown = 6;
    std::vector<std::string> texts;
    for (Index flat = 0; flat < std::min(tensor.count(), kShown); ++flat) {
        const Cell cell = valueAtFlat(tensor, flat);
        texts.push_back(cell.value ? cell.value->text() : cell.code == AccessCode::Outside ? "(outside)" : "?");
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
        const Tensor* tensor = line->tensor();
        if (tensor == nullptr) continue;
        const Layout& layout = tensor->layout;
        row.push_back(tensor->plan() ? countText(tensor->plan()->leafCount(), "band")
                                     : fmt::format("{} + {}", layout.offset, tupleText(layout.strides)));
        row.push_back(fmt::format("{} {}", storages.of(*tensor), nameOf(line->operations.back().kind)));
        row.push_back(durationText(line->seconds * 1e9));
        row.push_back(firstValuesOf(*tensor));
    }
    printTable(rows);
}

struct EvalOptions {
    SheetFlags sheet;
    std::vector<std::string> saves;
    std::string sessionPath;
    std::optional<Index> repeat;

    std::vector<Flag> flags() {
        std::vector<Flag> all = sheet.flags();
        all.insert(all.end(),
                   {{"--save", &saves, "Write a tensor as .npy, .npz or .safetensors; may be repeated", "NAME=PATH"},
                    {"--save-session", &sessionPath,
                     "Write the worksheet as a session; as NAME.stridepack, with its data", "PATH"},
                    {"--repeat", &repeat, "Compute each line N times, and give the shortest time", "N"}});
        return all;
    }

    Result<ExitStatus> run() const {
        constexpr Index kMaxRepeats = 1'000'000;
        if (repeat && (*repeat < 1 || *repeat > kMaxRepeats))
            return fail(FailureKind::InvalidArgument, "--repeat takes 1 to {}, not {}.", kMaxRepeats, *repeat);
        const Destinations destinations = TRY(parsedSaves());
        const Session session = TRY(sheet.session());
        RunControl control;
        const EvaluationPtr evaluation =
            TRY(Evaluator().evaluate(session.worksheet, control, {.repeat = static_cast<int>(repeat.value_or(1))}));
        printAssumptions(*evaluation);
        sheet.json ? printLinesAsJson(*evaluation) : printLinesAsTable(*evaluation);

        ExitStatus status = ExitStatus::Success;
        for (const LineResultPtr& line : evaluation->lines()) {
            if (line->failure) status = ExitStatus::Failed;
            if (line->failure && line->failureOrigin == line->id) printFailure(*line, *evaluation);
        }
        // One file that cannot be written does not keep the others from it.
        const auto report = [&](const Result<ExitStatus>& outcome) {
            if (!outcome) printMessage(outcome.error().message);
            status = std::max(status, outcome.value_or(ExitStatus::Unusable));
        };
        FinalValues values;
        if (!destinations.empty()) {
            for (auto& [name, line, value] : evaluation->bindingsBefore(evaluation->lines().size()))
                values.emplace(name, std::move(value));
        }
        for (const auto& [path, names] : destinations) report(save(values, names, path));
        if (!sessionPath.empty()) report(saveSession(session, *evaluation).map([] { return ExitStatus::Success; }));
        return status;
    }

private:
    /// Names that share a path go into one archive.
    using Destinations = std::map<std::filesystem::path, std::vector<std::string>>;

    Status saveSession(Session session, const Evaluation& evaluation) const {
        RunControl control;
        if (sessionPath.ends_with(kPackExtension))
            return writePack(TRY(planPack(session, control)), sessionPath, control);
        session.files = DataSurvey().of(evaluation, session.worksheet.folder, control).recordsAfter(session.files);
        return writeSession(session, sessionPath);
    }

    /// Empty for a name whose line failed.
    using FinalValues = std::map<std::string, std::optional<Value>>;

    Result<Destinations> parsedSaves() const {
        Destinations destinations;
        for (const std::string& request : saves) {
            const std::size_t equals = request.find('=');
            if (equals == 0 || equals >= request.size() - 1)
                return fail(FailureKind::InvalidArgument, "--save takes NAME=PATH, not '{}'.", request);
            destinations[std::filesystem::path(request.substr(equals + 1)).lexically_normal()].push_back(
                request.substr(0, equals));
        }
        return destinations;
    }

    static Result<ExitStatus> save(const FinalValues& values, const std::vector<std::string>& names,
                                   const std::filesystem::path& path) {
        RunControl control;
        std::vector<io::NamedTensor> tensors;
        for (const std::string& name : names) {
            const auto binding = values.find(name);
            if (binding == values.end())
                return fail(FailureKind::UnknownName, "{} is not saved: no line binds '{}'.", path.string(), name);
            const Value value = binding->second.value_or(Value());
            const Result<Tensor> tensor = !binding->second ? fail(FailureKind::InvalidArgument, "Its line failed.")
                                          : value.as<Tensor>() != nullptr ? *value.as<Tensor>()
                                                                          : tensorOfPlain(value);
            const Result<HeldTensor> held = tensor.and_then([&](const Tensor& whole) { return hold(whole, control); });
            if (held) {
                tensors.push_back({name, *held});
            } else {
                printMessage(fmt::format("{} is not saved. {}", name, held.error().message));
            }
        }
        if (!tensors.empty()) TRY(io::saveTensors(path, tensors, control));
        return tensors.size() == names.size() ? ExitStatus::Success : ExitStatus::Failed;
    }

    static Result<Tensor> tensorOfPlain(const Value& value) {
        const auto* number = value.as<Scalar>();
        return tensorOf(value, number != nullptr ? std::optional(number->dtype()) : std::nullopt, 1);
    }
};

}  // namespace

Command evalCommand() {
    return commandOf<EvalOptions>("eval", "Compute a worksheet and list what each line gives");
}

}  // namespace stridescope::cli
