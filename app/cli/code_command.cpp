#include <fmt/format.h>

#include "app/cli/sheet.h"
#include "engine/codegen/loop_c.h"
#include "engine/codegen/python_code.h"
#include "engine/core/text.h"

namespace stridescope::cli {
namespace {

struct CodeFlags {
    SheetFlags sheet;
    std::string library = "numpy";
    std::optional<Index> line;
    std::string output;

    std::vector<Flag> flags() {
        std::vector<Flag> all = sheet.flags();
        all.insert(all.end(), {{"--for", &library, "numpy (the default), torch, or c for one for block", "LIBRARY"},
                               {"--line", &line, "Only this line, counting from 1", "N"},
                               {"--output", &output, "Write a script, and beside it the data that it needs", "PATH"}});
        return all;
    }

    Result<CodeOptions> optionsFor(const Evaluation& evaluation) const {
        if (library != "numpy" && library != "torch")
            return fail(FailureKind::InvalidArgument, "--for takes numpy, torch or c, not '{}'.", library);
        CodeOptions options{library == "numpy" ? Library::NumPy : Library::PyTorch};
        if (line) options.line = TRY(positionOfLine(*line, evaluation));
        return options;
    }

    Status print(const PythonCode& code) const {
        if (!code.data.empty()) {
            return fail(
                FailureKind::InvalidArgument,
                "The code needs {} values that Python cannot make again, and at most {} are written as text. Give "
                "--output SCRIPT.py, and they are saved beside it.",
                groupedText(code.data.front().second.count()), kMaxEmbeddedCells);
        }
        if (sheet.json) {
            printJson({{"code", code.text()}});
        } else {
            fmt::print("{}", code.text());
        }
        return {};
    }

    Result<ExitStatus> writeAsC(const Session& session, const Evaluation& evaluation) const {
        if (!line) return fail(FailureKind::InvalidArgument, "--for c needs the --line of a for block.");
        const LineResult& block = *evaluation.lines()[TRY(positionOfLine(*line, evaluation))];
        if (block.failure) {
            printFailure(block, evaluation);
            return ExitStatus::Failed;
        }
        const std::string code = TRY(cCodeOf(block));
        TRY(output.empty() ? print({.statements = code})
                           : saveCCode(code, output, sheet.guardFor(session, evaluation)));
        return ExitStatus::Success;
    }

    Result<ExitStatus> run() const {
        AnnouncingControl control;
        const Session session = TRY(sheet.session());
        const EvaluationPtr evaluation = TRY(control.evaluate(session.worksheet, {.materializes = false}));
        if (library == "c") return writeAsC(session, *evaluation);
        const CodeOptions options = TRY(optionsFor(*evaluation));
        // Files come first, since printing into a closed pipe ends the process.
        if (!output.empty())
            TRY(savePythonScript(*evaluation, options, output, control, sheet.guardFor(session, *evaluation)));
        printAssumptions(*evaluation);
        if (output.empty()) TRY(print(TRY(pythonCodeOf(*evaluation, options, control))));
        ExitStatus status = ExitStatus::Success;
        for (const LineResultPtr& result : evaluation->lines()) {
            if (!result->failure || (options.line && result != evaluation->lines()[*options.line])) continue;
            printFailure(*result, *evaluation);
            status = ExitStatus::Failed;
        }
        return status;
    }
};

}  // namespace

Command codeCommand() {
    return commandOf<CodeFlags>("code", "Write a worksheet as NumPy or PyTorch code that gives the same values");
}

}  // namespace stridescope::cli
