#pragma once

#include "engine/compare/comparison.h"
#include "engine/compare/diagnosis/diagnosis.h"
#include "engine/compare/explanation/explanation.h"
#include "engine/compare/tensor_set.h"

/// Everything that is said about a pair of tensors, by the command line and the window alike.
namespace stridescope {

/// A fix that needs a wider tolerance than was asked for, as when one side was also rounded or summed in another order.
struct LooseFix {
    Tolerance tolerance;
    Fix fix;
};

/// Whether a report looks for fixes and explanations, which can take a second for each pair that differs.
enum class MistakeSearch { Run, Skip };

struct PairReport {
    struct Side {
        DType dtype = DType::Float32;
        Shape shape;
        /// What the reader of its file had to guess. Mostly empty.
        std::string assumption;
    };

    Side reference;
    Side suspect;
    Tolerance tolerance;
    /// Empty if the shapes differ.
    std::optional<Comparison> comparison;
    /// Of a pair that is not equal.
    Diagnosis diagnosis;
    /// Only if the diagnosis has no fix.
    std::optional<LooseFix> looseFix;
    /// The best first. Only if the diagnosis has no fix.
    std::vector<Explanation> explanations;
    /// See `Explanations::remark`.
    std::string remark;
    /// See `concentrationText`.
    std::string concentration;
    MistakeSearch search = MistakeSearch::Run;

    bool isEqual() const { return comparison && comparison->mismatches() == 0; }

    /// Frees the errors along the axes, which are too large to keep for every pair of a file.
    void dropAxes() {
        if (comparison) comparison->axes.clear();
    }
};

/// Compares them and, if they differ, looks for fixes and explanations.
Result<PairReport> reportOn(const HeldTensor& reference, const HeldTensor& suspect, const ToleranceChoice& choice,
                            RunControl& control, MistakeSearch search = MistakeSearch::Run);

/// The same for one pair of two sets, which is loaded for the time that it takes.
Result<PairReport> reportOn(const TensorSet& references, const TensorSet& suspects, const Pairing::Pair& pair,
                            const ToleranceChoice& choice, RunControl& control,
                            MistakeSearch search = MistakeSearch::Run);

/// Gives the outcome in a few words, for a list: "identical", "close", "3 of 24 cells differ", "shapes differ".
std::string outcomeText(const PairReport& report);

/// Says what is wrong, in whole sentences: the reason of the simplest fix or the best explanation, or what is known
/// without one.
std::string findingText(const PairReport& report);

/// Says how many cells an explanation restores, within which tolerance, and where the others lie, in whole sentences.
std::string restoredText(const Explanation& explanation);

/// States the limits of the search, in whole sentences: that several fixes fit, that none does, or that it gave up.
std::string caveatText(const PairReport& report);

}  // namespace stridescope
