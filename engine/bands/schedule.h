#pragma once

#include <array>
#include <string>

#include "engine/core/band_plan.h"

namespace stridescope {

/// What the schedule expects work to cost. Prices alter the schedule, never a value.
struct Prices {
    double nsPerByte = 0.036;
    double nsPerOperation = 0.122;
    /// Less work than this is not worth sharing.
    double grainNs = 250'000;
    double wakeUpNs = 20'000;

    bool operator==(const Prices&) const = default;
};

struct SchedulePolicy {
    Prices prices;
    /// Whether the halves of a fork that spans images may run side by side.
    bool acrossImages = false;

    bool operator==(const SchedulePolicy&) const = default;
};

/// The bytes and operations that the schedule charges for one element.
struct ElementCost {
    double bytes = 0;
    double operations = 0;

    /// For one operand, two, or the three of a select.
    static ElementCost forOperands(std::size_t count);
};

/// Whether the leaves of a plan run in parallel: exactly when all five tests hold. Its times are predictions.
struct Schedule {
    static constexpr int kTestCount = 5;

    int workers = 1;
    Index leaves = 1;
    /// 5 * images * workers
    Index maxLeaves = 0;
    /// ceil(leaves / workers)
    Index waves = 1;
    double elementNs = 0;
    double rowNs = 0;
    double totalNs = 0;
    double largestLeafNs = 0;
    SchedulePolicy policy;

    static Schedule of(const BandPlan& plan, ElementCost cost, int workers, const SchedulePolicy& policy);

    /// waves * largestLeafNs + two wake-ups
    double parallelNs() const;

    /// Someone to share with; something to share; not cut too fine; worth the grain; the waves beat one thread.
    std::array<bool, kTestCount> tests() const;
    /// Each test's outcome in words, with its numbers.
    std::array<std::string, kTestCount> verdicts() const;
    bool isParallel() const;
};

}  // namespace stridescope
