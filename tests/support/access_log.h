#pragma once

#include "engine/stepping/trace.h"

namespace stridescope::testing {

struct LogEntry {
    int participant = 0;
    bool isWrite = false;
    Access access;
};

/// Lists the accesses of the steps [first, first + count), as far as they are reached.
inline std::vector<LogEntry> accessLogOf(const Trace& trace, Index first, Index count) {
    std::vector<LogEntry> entries;
    for (Index step = first; step < trace.reachable() && step - first < count; ++step) {
        const TraceStep done = trace.at(step);
        for (int k = 0; k < std::ssize(done.reads); ++k) entries.push_back({k, false, done.reads[k]});
        if (done.write) entries.push_back({trace.participantCount() - 1, true, *done.write});
    }
    return entries;
}

}  // namespace stridescope::testing
