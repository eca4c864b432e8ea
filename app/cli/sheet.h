#pragma once

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/session/output_guard.h"
#include "engine/worksheet/evaluator.h"

namespace stridescope::cli {

/// `[INPUT] [-e LINE]... [--workers N] [--json]`
struct SheetFlags {
    std::string input;
    std::vector<std::string> lines;
    std::optional<Index> workers;
    bool json = false;

    std::vector<Flag> flags();
    Result<Session> session() const;
    /// Returns a guard that protects INPUT and all the data that the session names.
    OutputGuard guardFor(const Session& session, const Evaluation& evaluation) const;
};

/// The operation that a command is about.
struct Subject {
    EvaluationPtr evaluation;
    LineResultPtr line;
    /// Null if the line failed before the operation had a result.
    const Operation* operation = nullptr;

    /// Reports the line's failure, if it has one. Without an operation, --json gets it as `{"error": ...}`.
    ExitStatus finish(bool json) const;
};

/// The sheet, and `--name NAME` or `--line N [--node K]`.
struct SubjectFlags : SheetFlags {
    std::string name;
    std::optional<Index> line;
    std::optional<Index> node;

    std::vector<Flag> flags(const std::vector<Flag>& more = {});
    Result<Subject> subject() const;
};

/// Prints on standard error what the readers of the lines' files had to guess.
void printAssumptions(const Evaluation& evaluation);

/// The position of the line that `--line` names, counting from 1.
Result<std::size_t> positionOfLine(Index number, const Evaluation& evaluation);

/// The "error" of a failed line, with the number of the line where it began and the column there.
Json errorOf(const LineResult& line, const Evaluation& evaluation);

/// Prints on standard error the message, and the line with the culprit underlined.
void printFailure(const LineResult& line, const Evaluation& evaluation);

}  // namespace stridescope::cli
