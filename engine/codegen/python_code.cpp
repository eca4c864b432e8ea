#include "engine/codegen/python_code.h"

#include "engine/codegen/statements.h"
#include "engine/codegen/survey.h"
#include "engine/io/tensor_file.h"
#include "engine/platform/replace_file.h"

namespace stridescope {

Result<PythonCode> pythonCodeOf(const Evaluation& evaluation, const CodeOptions& options, RunControl& control) {
    python::Writer writer(options, python::surveyOf(evaluation));
    std::string statements;
    for (std::size_t position = 0; position < evaluation.lines().size(); ++position) {
        if (options.line.value_or(position) != position) continue;
        TRY(control.check());
        if (evaluation.isWaiting(position))
            return fail(FailureKind::InvalidArgument, "Line {} is still waiting to be computed.", position + 1);
        statements += python::statementsOf(*evaluation.lines()[position], position, writer);
    }
    TRY(control.check());
    return PythonCode{writer.preamble(), std::move(statements), writer.data()};
}

Status saveDataOf(const PythonCode& code, const std::filesystem::path& dataFile, RunControl& control) {
    std::vector<io::NamedTensor> members;
    members.reserve(code.data.size());
    for (const auto& [name, tensor] : code.data) {
        HeldTensor held = TRY(hold(tensor, control));
        members.push_back({name, std::move(held)});
    }
    return members.empty() ? Status() : io::saveTensors(dataFile, members, control);
}

std::filesystem::path dataFileOf(const std::filesystem::path& script) {
    return script.parent_path() / (script.stem().string() + "-data.npz");
}

Status savePythonScript(const Evaluation& evaluation, CodeOptions options, const std::filesystem::path& path,
                        RunControl& control, OutputGuard guard) {
    options.dataFile = dataFileOf(path);
    options.isBesideData = true;
    const PythonCode code = TRY(pythonCodeOf(evaluation, options, control));
    TRY(guard.claim(path));
    if (!code.data.empty()) TRY(guard.claim(options.dataFile));
    return platform::replaceFile(path, [&](std::FILE* file) {
        std::fputs(code.text().c_str(), file);
        return saveDataOf(code, options.dataFile, control);
    });
}

}  // namespace stridescope
