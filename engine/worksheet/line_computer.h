#pragma once

#include "engine/functions/open_files.h"
#include "engine/worksheet/evaluator.h"
#include "engine/worksheet/scope.h"

namespace stridescope {

/// One computation of a line, and what it depended on.
struct Evaluator::CachedLine {
    LineResultPtr result;
    std::vector<NameBindingPtr> bindings;
    Dependencies dependencies;
    std::vector<UsedFile> files;
    /// False if it was only checked, and not computed.
    bool isComplete = true;

    bool holdsFor(const Line& line, const Scope& scope, OpenFiles& openFiles) const;
};

/// Computes the lines of one evaluation.
class LineComputer {
public:
    LineComputer(const Worksheet& worksheet, const Evaluator::Options& options, OpenFiles& openFiles,
                 RunControl& control)
        : worksheet_(worksheet), options_(options), openFiles_(openFiles), control_(control) {}

    /// Computes a line over the scope of those above it. After a cancel, it refuses the line.
    Evaluator::CachedLine compute(const Line& line, const Scope& scope);

    /// Fails a line without reading it, at next to no cost. The next evaluation computes it.
    static Evaluator::CachedLine refuse(const Line& line, const Failure& failure);

private:
    Evaluator::CachedLine computeOnce(const Line& line, const Scope& scope);

    const Worksheet& worksheet_;
    const Evaluator::Options& options_;
    OpenFiles& openFiles_;
    RunControl& control_;
};

}  // namespace stridescope
