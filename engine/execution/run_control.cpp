#include "engine/execution/run_control.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

namespace stridescope {
namespace {

double steadySeconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void RunControl::beginWork(Index total) {
    done_.store(0, std::memory_order_relaxed);
    total_.store(total, std::memory_order_relaxed);
    if (!listener_) return;
    reported_ = began_ = steadySeconds();
    listener_(predicted_.exchange(0));
}

void RunControl::reportTimeLeft(Index done) {
    const double now = steadySeconds();
    double last = reported_;
    if (done == 0 || now - last < 1 || !reported_.compare_exchange_strong(last, now)) return;
    listener_((now - began_) * static_cast<double>(std::max<Index>(total_ - done, 0)) / static_cast<double>(done));
}

std::string longDurationText(double seconds, std::string_view beforeUnit) {
    constexpr std::array<std::pair<const char*, double>, 4> kUnits{
        {{"years", 365 * 86'400}, {"days", 86'400}, {"hours", 3600}, {"minutes", 60}}};
    for (const auto& [unit, length] : kUnits) {
        if (seconds >= 2 * length) return fmt::format("{:.0f} {}{}", seconds / length, beforeUnit, unit);
    }
    return fmt::format("{:.0f} {}seconds", seconds, beforeUnit);
}

std::string timeLeftText(double seconds) {
    constexpr double kShortestTold = 5;
    return seconds >= kShortestTold ? "predicted to take " + longDurationText(seconds, "more ") : "";
}

}  // namespace stridescope
