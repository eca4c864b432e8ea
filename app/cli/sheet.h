#pragma once

#include <atomic>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/session/output_guard.h"
#include "engine/worksheet/evaluator.h"

namespace stridescope::cli {

/// `[INPUT] [-e LINE]... [--dialect NAME] [--workers N] [--json]`
struct SheetFlags {
    std::string input;
    std::vector<std::string> lines;
    std::string dialect;
    std::optional<Index> workers;
    bool json = false;

    std::vector<Flag> flags();
    /// Reads the sheet. If it seems to be written in another dialect than the default one, it prints a hint.
    Result<Session> session() const;
    /// Returns a guard that protects INPUT and all the data that the session names.
    OutputGuard guardFor(const Session& session, const Evaluation& evaluation) const;
};

/// Prints on standard error how long the work is predicted to take, the first time that this is long.
class AnnouncingControl : public RunControl {
public:
    AnnouncingControl();

    /// Evaluates a worksheet, with one prediction for each long line.
    Result<EvaluationPtr> evaluate(const Worksheet& worksheet, Evaluator::Options options = {});

private:
    std::string subject_ = "this";
    std::atomic<bool> hasAnnounced_ = false;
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
    Result<Worksheet> worksheet() const;
    /// Computes the sheet, and finds the operation in it.
    Result<Subject> subject() const;
    Result<Subject> subjectIn(EvaluationPtr evaluated) const;
};

/// Prints on standard error what the readers of the lines' files had to guess.
void printAssumptions(const Evaluation& evaluation);

/// The last binding of a name. The failure suggests the nearest name that is bound.
Result<Evaluation::Binding> bindingNamed(const Evaluation& evaluation, const std::string& name);

/// The position of the line that `--line` names, counting from 1.
Result<std::size_t> positionOfLine(Index number, const Evaluation& evaluation);

/// The "error" of a failed line, with the number of the line where it began and the column there.
Json errorOf(const LineResult& line, const Evaluation& evaluation);

/// Prints on standard error the message, and the line with the culprit underlined.
void printFailure(const LineResult& line, const Evaluation& evaluation);

}  // namespace stridescope::cli
