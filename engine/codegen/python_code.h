#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/python/options.h"
#include "engine/session/output_guard.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// Python that gives the worksheet's values and dtypes, and whose writes are seen through the same names.
struct PythonCode {
    /// Imports and helper functions.
    std::string preamble;
    std::string statements;
    /// The members of the data file. If there are none, the code needs no such file.
    std::vector<std::pair<std::string, Tensor>> data;

    std::string text() const { return preamble.empty() ? statements : preamble + "\n" + statements; }
};

/// Emits the Python of a worksheet, or of one line, from what its lines recorded. A line that failed, or that Python
/// cannot do safely, becomes a comment with the reason. Fails if a line that is asked for is still waiting.
Result<PythonCode> pythonCodeOf(const Evaluation& evaluation, const CodeOptions& options, RunControl& control);

/// Writes the archive that the code reads, if it reads one.
Status saveDataOf(const PythonCode& code, const std::filesystem::path& dataFile, RunControl& control);

/// Returns the path of the archive that goes with a script: `NAME-data.npz` beside it.
std::filesystem::path dataFileOf(const std::filesystem::path& script);

/// Writes a script and, if it needs one, its data file. It first claims both with the guard.
Status savePythonScript(const Evaluation& evaluation, CodeOptions options, const std::filesystem::path& path,
                        RunControl& control, OutputGuard guard = {});

}  // namespace stridescope
