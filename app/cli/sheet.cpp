#include "app/cli/sheet.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/text.h"
#include "engine/ops/loop.h"
#include "engine/syntax/dialect_hint.h"
#include "engine/syntax/line_splitting.h"
#include "engine/syntax/tokens.h"

namespace stridescope::cli {

Result<Evaluation::Binding> bindingNamed(const Evaluation& evaluation, const std::string& name) {
    if (auto binding = evaluation.finalBinding(name)) return *std::move(binding);
    std::vector<std::string> names;
    for (const Evaluation::Binding& binding : evaluation.bindingsBefore(evaluation.lines().size()))
        names.push_back(binding.name);
    return fail(FailureKind::UnknownName, "No line binds '{}'.{}", name, suggestionText(name, names));
}

std::vector<Flag> SheetFlags::flags() {
    return {{"INPUT", &input, "A session, a pack, or a text file of worksheet lines", "PATH"},
            {"-e", &lines, "A worksheet line, which follows those of INPUT; may be repeated", "LINE"},
            {"--dialect", &dialect, "Whose rules the lines follow, in place of the session's setting",
             "stridescope|numpy|torch"},
            {"--workers", &workers, "The threads to compute with, in place of the session's setting", "N"},
            {"--json", &json, "Print JSON"}};
}

Result<Session> SheetFlags::session() const {
    if (input.empty() && lines.empty())
        return fail(FailureKind::InvalidArgument, "Give a session or worksheet file, or lines with -e.");
    Session result = input.empty() ? Session() : TRY(readSession(input));
    Worksheet& worksheet = result.worksheet;

    Worksheet typed;
    for (const std::string& text : lines) {
        for (std::string& line : splitIntoLines(text + "\n"))
            typed.lines.push_back({worksheet.lines.size() + typed.lines.size() + 1, std::move(line)});
    }
    // Paths in -e lines start at the working directory, and those of INPUT at its folder.
    if (!worksheet.folder.empty()) typed = movedTo(std::move(typed), worksheet.folder);
    worksheet.lines.insert(worksheet.lines.end(), typed.lines.begin(), typed.lines.end());

    if (workers) {
        TRY(checkWorkers(*workers));
        worksheet.settings.workers = static_cast<int>(*workers);
    }
    if (!dialect.empty()) {
        worksheet.settings.dialect = TRY(parseDialect(dialect));
    } else if (worksheet.settings.dialect == Dialect::Stridescope) {
        if (const Dialect used = libraryUsedBy(worksheet.lines); used != Dialect::Stridescope)
            printMessage(fmt::format("hint: these lines use {0}. With --dialect {1} they mean exactly what {0} does.",
                                     titleOf(used), nameOf(used)));
    }
    return result;
}

AnnouncingControl::AnnouncingControl() {
    onTimeLeft([this](double seconds) {
        if (const std::string text = timeLeftText(seconds); !text.empty() && !hasAnnounced_.exchange(true))
            printMessage(fmt::format("{} is {}. Ctrl+C cancels.", subject_, text));
    });
}

Result<EvaluationPtr> AnnouncingControl::evaluate(const Worksheet& worksheet, Evaluator::Options options) {
    options.onLineStarted = [this](std::size_t position, const std::vector<LineResultPtr>&) {
        subject_ = fmt::format("line {}", position + 1);
        hasAnnounced_ = false;
    };
    return Evaluator().evaluate(worksheet, *this, options);
}

OutputGuard SheetFlags::guardFor(const Session& session, const Evaluation& evaluation) const {
    OutputGuard guard;
    guard.protectSheet(input);
    guard.protectLoadedBy(session.worksheet, evaluation);
    guard.protectComparedIn(session);
    return guard;
}

std::vector<Flag> SubjectFlags::flags(const std::vector<Flag>& more) {
    std::vector<Flag> all = SheetFlags::flags();
    all.insert(
        all.end(),
        {{"--name", &name, "The line that last binds this name", "NAME"},
         {"--line", &line, "In place of --name: this line, counting from 1", "N"},
         {"--node", &node,
          "This operation of the line, counting from 0 in the order of evaluation; by default the outermost", "K"}});
    all.insert(all.end(), more.begin(), more.end());
    return all;
}

Result<Worksheet> SubjectFlags::worksheet() const {
    if (name.empty() != line.has_value()) return fail(FailureKind::InvalidArgument, "Give either --name or --line.");
    return TRY(session()).worksheet;
}

Result<Subject> SubjectFlags::subject() const {
    EvaluationPtr evaluation = TRY(AnnouncingControl().evaluate(TRY(worksheet())));
    printAssumptions(*evaluation);
    return subjectIn(std::move(evaluation));
}

Result<Subject> SubjectFlags::subjectIn(EvaluationPtr evaluated) const {
    Subject result{std::move(evaluated)};
    const Evaluation& evaluation = *result.evaluation;
    result.line =
        evaluation.lines()[line ? TRY(positionOfLine(*line, evaluation)) : TRY(bindingNamed(evaluation, name)).line];

    const std::vector<Operation>& operations = result.line->operations;
    const bool failed = result.line->failure.has_value();
    if (node && (*node < 0 || (*node >= std::ssize(operations) && !failed))) {
        return fail(FailureKind::InvalidArgument, "There is no node {}: the line has {}.", *node,
                    countText(std::ssize(operations), "operation"));
    }
    // In a line that failed, the operation of interest is the one that did.
    const auto chosen = node     ? operations.begin() + std::min(*node, std::ssize(operations))
                        : failed ? std::ranges::find_if(operations,
                                                        [](const Operation& operation) {
                                                            return operation.failure &&
                                                                   (operation.failure->access || !operation.result ||
                                                                    operation.kind == OperationKind::Loop);
                                                        })
                                 : std::ranges::find(operations, name, &Operation::label);
    if (chosen != operations.end()) {
        result.operation = &*chosen;
    } else if (!node && !operations.empty() &&
               (failed ? result.line->failure->kind == FailureKind::CapacityExceeded
                       : name.empty() && result.line->tensor() != nullptr)) {
        result.operation = &operations.back();
    } else if (!failed) {
        return fail(FailureKind::TypeMismatch, "That line gives no tensor.");
    }
    if (result.operation != nullptr && !result.operation->result) result.operation = nullptr;
    return result;
}

ExitStatus Subject::finish(bool json) const {
    if (!line->failure) return ExitStatus::Success;
    if (json && operation == nullptr) printJson({{"error", errorOf(*line, *evaluation)}});
    printFailure(*line, *evaluation);
    return ExitStatus::Failed;
}

void printAssumptions(const Evaluation& evaluation) {
    for (std::size_t position = 0; position < evaluation.lines().size(); ++position) {
        for (const std::string& assumption : evaluation.lines()[position]->assumptions())
            printMessage(fmt::format("line {}: {}", position + 1, assumption));
    }
}

Result<std::size_t> positionOfLine(Index number, const Evaluation& evaluation) {
    const Index count = std::ssize(evaluation.lines());
    if (number >= 1 && number <= count) return static_cast<std::size_t>(number - 1);
    return fail(FailureKind::InvalidArgument, "There is no line {}: the worksheet has {}.", number,
                countText(count, "line"));
}

Json errorOf(const LineResult& line, const Evaluation& evaluation) {
    Json json = jsonOf(*line.failure);
    json["line"] = *evaluation.positionOf(line.failureOrigin) + 1;
    const LineResultPtr origin = evaluation.find(line.failureOrigin);
    if (const std::optional<TextSpan>& span = line.failure->span) {
        json["column"] = columnOf(origin->text, span->first);
        if (origin->text.find('\n') != std::string::npos) json["block_line"] = rowOf(origin->text, span->first);
    }
    if (const Node* block = origin->loop(); block != nullptr && line.failure->kind == FailureKind::DataRace) {
        const DataRace& race = *block->as<recipe::Loop>()->race;
        json["steps"] = {race.firstStep, race.secondStep};
    }
    return json;
}

void printFailure(const LineResult& line, const Evaluation& evaluation) {
    const Failure& failure = *line.failure;
    std::fflush(stdout);
    printMessage(fmt::format("line {}: {} in {}: {}", *evaluation.positionOf(line.failureOrigin) + 1,
                             nameOf(failure.kind), failure.operation, failure.message));
    constexpr std::size_t kLongestQuoted = 400;
    if (!failure.span) return;
    // Of a block, only the line where the culprit starts is quoted.
    std::string_view text = evaluation.find(line.failureOrigin)->text;
    const std::size_t start = text.substr(0, failure.span->first).rfind('\n') + 1;
    text = text.substr(start, text.find('\n', start) - start);
    if (text.size() > kLongestQuoted) return;
    const auto columnAt = [&](int byte) {
        const std::string before = printable(text.substr(0, byte - start));
        return columnOf(before, static_cast<int>(before.size())) - 1;
    };
    const int first = columnAt(failure.span->first);
    fmt::print(stderr, "    {}\n    {}{}\n", printable(text), std::string(first, ' '),
               std::string(std::max(1, columnAt(failure.span->end) - first), '^'));
}

}  // namespace stridescope::cli
