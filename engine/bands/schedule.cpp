#include "engine/bands/schedule.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/core/text.h"

namespace stridescope {

ElementCost ElementCost::forOperands(std::size_t count) {
    if (count <= 1) return {8, 1};
    return count == 2 ? ElementCost{12, 1} : ElementCost{16, 0.875};
}

Schedule Schedule::of(const BandPlan& plan, ElementCost cost, int workers, const SchedulePolicy& policy) {
    const Geometry& geometry = plan.geometry();
    const double elementNs = cost.nsAt(policy.prices);
    const double rowNs = static_cast<double>(geometry.rowElements()) * elementNs;
    return {.workers = workers,
            .leaves = plan.leafCount(),
            .maxLeaves = 5 * geometry.images * workers,
            .waves = ceilDivide(plan.leafCount(), workers),
            .elementNs = elementNs,
            .rowNs = rowNs,
            .totalNs = static_cast<double>(geometry.rows()) * rowNs,
            .largestLeafNs = static_cast<double>(plan.largestRows()) * rowNs,
            .policy = policy};
}

double Schedule::parallelNs() const {
    return static_cast<double>(waves) * largestLeafNs + 2 * policy.prices.wakeUpNs;
}

std::array<bool, Schedule::kTestCount> Schedule::tests() const {
    return {workers > 1, leaves > 1, leaves <= maxLeaves, totalNs >= policy.prices.grainNs, parallelNs() < totalNs};
}

std::array<std::string, Schedule::kTestCount> Schedule::verdicts() const {
    const auto [shared, divided, coarse, heavy, faster] = tests();
    const std::string bands = countText(leaves, "band");
    return {
        fmt::format("{} is {}more than 1", countText(workers, "worker"), shared ? "" : "not "),
        fmt::format("{} is {}more than 1", bands, divided ? "" : "not "),
        fmt::format("{} is {} {}", bands, coarse ? "at most" : "more than", groupedText(maxLeaves)),
        fmt::format("{} of work {} the {} grain", durationText(totalNs), heavy ? "reaches" : "is below",
                    durationText(policy.prices.grainNs)),
        fmt::format("{} × {} + {} to wake {} {} on one thread", countText(waves, "wave"), durationText(largestLeafNs),
                    durationText(2 * policy.prices.wakeUpNs), faster ? "beats" : "does not beat",
                    durationText(totalNs)),
    };
}

bool Schedule::isParallel() const {
    return std::ranges::count(tests(), false) == 0;
}

}  // namespace stridescope
