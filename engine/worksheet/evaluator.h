#pragma once

#include <functional>
#include <map>
#include <memory>

#include "engine/execution/run_control.h"
#include "engine/platform/file_stamp.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// Evaluates worksheets, and keeps each line's result for the next time. A line is computed again only if its text,
/// a name that it reads, the latest write to a storage that it reads, a file that it loads or a setting changed.
///
/// One thread uses it at a time. A copy shares the results so far, which is how a form previews a line.
class Evaluator {
public:
    struct Options {
        /// Computes each line that is not a write this many times from its operands, and keeps the shortest time.
        int repeat = 1;
        /// If false, lines are checked and can be read cell by cell, but nothing is computed in bulk.
        bool materializes = true;
        /// Called before a line is computed, with its position and the results of the lines before it.
        std::function<void(std::size_t, const std::vector<LineResultPtr>&)> onLineStarted;
        /// If set, it is asked before a `for` block that is predicted to take over a minute. On a no, the line fails as
        /// NotRun, and can still be stepped.
        std::function<bool(const Line&)> mayRunLong;
        /// Bindings that stand before the first line. Their ids differ from those of the lines.
        std::vector<LineResultPtr> given;
    };

    /// Computes the lines that changed. Fails only if the worksheet as a whole is past a limit. After a cancel, the
    /// lines that still had work to do fail as Cancelled, and the next call computes them.
    Result<EvaluationPtr> evaluate(const Worksheet& worksheet, RunControl& control, const Options& options);
    Result<EvaluationPtr> evaluate(const Worksheet& worksheet, RunControl& control) {
        return evaluate(worksheet, control, {});
    }

    /// Makes the next call compute this line again.
    void forget(LineId id) { cache_.erase(id); }

    /// The files that the kept results depend on, as they were just before they were read.
    std::map<std::filesystem::path, platform::FileStamp> filesAsRead() const;

    struct CachedLine;

private:
    std::unordered_map<LineId, std::shared_ptr<const CachedLine>> cache_;
    Settings settings_;
    std::filesystem::path folder_;
};

}  // namespace stridescope
