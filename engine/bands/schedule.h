#pragma once

#include <array>
#include <string>

#include "engine/core/band_plan.h"

namespace stridescope {

/// The cost model that decides whether bands run in parallel. Prices alter the schedule, never a value.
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
    /// Whether bands of different images may run at the same time.
    bool acrossImages = false;

    bool operator==(const SchedulePolicy&) const = default;
};

/// The bytes and operations that the schedule charges for one element.
struct ElementCost {
    double bytes = 0;
    double operations = 0;

    /// The cost of an operation on one operand, on two, or on the three of a select.
    static ElementCost forOperands(std::size_t count);
    double nsAt(const Prices& prices) const { return bytes * prices.nsPerByte + operations * prices.nsPerOperation; }
};

/// Decides whether the bands of a plan run in parallel: only if all five tests pass. Its times are predictions.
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

    /// The predicted time in parallel: waves * largestLeafNs + two wake-ups.
    double parallelNs() const;

    /// The five tests: several workers; several bands; at most `maxLeaves` bands; at least the grain of work; faster
    /// than one thread.
    std::array<bool, kTestCount> tests() const;
    /// Each test's outcome in words, with its numbers.
    std::array<std::string, kTestCount> verdicts() const;
    bool isParallel() const;
};

}  // namespace stridescope
