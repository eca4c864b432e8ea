#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/session/output_guard.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

enum class Library { NumPy, PyTorch };

std::string_view nameOf(Library library);

/// Values that Python cannot make again, such as random ones, are spelled out up to this many cells.
inline constexpr Index kMaxEmbeddedCells = 256;

struct CodeOptions {
    Library library = Library::NumPy;
    /// If set, only the line at this position, which then uses the names of the lines above it.
    std::optional<std::size_t> line;
    /// The .npz archive that the code reads the larger of such tensors from.
    std::filesystem::path dataFile = "data.npz";
    /// The code looks for that archive in its own folder.
    bool isBesideData = false;
};

/// Python that gives the worksheet's values and dtypes, and whose writes are seen through the same names.
struct PythonCode {
    /// Imports and helper functions.
    std::string preamble;
    std::string statements;
    /// The members of the data file. If there are none, the code needs no such file.
    std::vector<std::pair<std::string, Tensor>> data;

    std::string text() const { return preamble.empty() ? statements : preamble + "\n" + statements; }
};

/// A line that failed, or that Python cannot do safely, becomes a comment with the reason. It computes only what a
/// line turns into a plain number, as `x.sum().item()` does. Fails if a line that is asked for is still waiting.
Result<PythonCode> pythonCodeOf(const Evaluation& evaluation, const CodeOptions& options, RunControl& control);

/// Writes the archive that the code reads, if it reads one.
Status saveDataOf(const PythonCode& code, const std::filesystem::path& dataFile, RunControl& control);

/// Returns the path of the archive that goes with a script: `NAME-data.npz` beside it.
std::filesystem::path dataFileOf(const std::filesystem::path& script);

/// Writes a script and, if it needs one, its data file. It first claims both with the guard.
Status savePythonScript(const Evaluation& evaluation, CodeOptions options, const std::filesystem::path& path,
                        RunControl& control, OutputGuard guard = {});

}  // namespace stridescope
