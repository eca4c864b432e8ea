#pragma once

#include "app/cli/output.h"
#include "engine/compare/drift/drift.h"
#include "engine/compare/report.h"

namespace stridescope::cli {

/// What `diff` found.
struct DiffResult {
    std::array<TensorSet, 2> sides;
    Pairing pairing;
    /// One for each pair.
    std::vector<Result<PairReport>> reports;
    std::optional<Drift> drift;

    bool isEqualAt(std::size_t pair) const { return reports[pair] && reports[pair]->isEqual(); }
    const std::string& referenceAt(std::size_t pair) const { return sides[0].names[pairing.pairs[pair].reference]; }
    const std::string& suspectAt(std::size_t pair) const { return sides[1].names[pairing.pairs[pair].suspect]; }

    std::optional<std::size_t> firstToDiffer() const {
        for (std::size_t pair = 0; pair < reports.size(); ++pair) {
            if (reports[pair] && !isEqualAt(pair)) return pair;
        }
        return std::nullopt;
    }
};

Json diffJsonOf(const DiffResult& result, bool withAxes);

/// Prints the table of pairs, and then the findings.
void printDiff(const DiffResult& result);

/// Prints to standard error what the readers of the two files had to guess.
void printAssumptionsOf(const DiffResult& result);

}  // namespace stridescope::cli
