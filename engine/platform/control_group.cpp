#include "engine/platform/control_group.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

namespace stridescope::platform {
namespace {

namespace fs = std::filesystem;

/// Lists the folders of the process's groups for one controller, and of their ancestors. The ancestors matter in a
/// container too, which may see its own group as the root.
std::vector<fs::path> groupFoldersOf(const std::string& controller, const fs::path& root) {
    std::vector<fs::path> folders;
    std::ifstream memberships(root / "proc/self/cgroup");
    // Each line is "number:controllers:/group". Version 2 lists no controllers.
    for (std::string line; std::getline(memberships, line);) {
        const std::size_t first = line.find(':') + 1;
        const std::size_t end = line.find(":/", first);
        if (end == std::string::npos) continue;
        const std::string controllers = "," + line.substr(first, end - first) + ",";
        if (first != end && controllers.find("," + controller + ",") == std::string::npos) continue;
        const fs::path mount = root / "sys/fs/cgroup" / (first == end ? "" : controller);
        for (fs::path group = line.substr(end + 2); !group.empty(); group = group.parent_path())
            folders.push_back(mount / group);
        folders.push_back(mount);
    }
    return folders;
}

}  // namespace

std::int64_t controlGroupMemory(const fs::path& root) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (const fs::path& folder : groupFoldersOf("memory", root)) {
        for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
            if (std::int64_t bytes = 0; std::ifstream(folder / file) >> bytes) least = std::min(least, bytes);
        }
    }
    return least;
}

std::int64_t controlGroupCores(const fs::path& root) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (const fs::path& folder : groupFoldersOf("cpu", root)) {
        std::int64_t quota = 0;
        std::int64_t period = 0;
        std::ifstream(folder / "cpu.max") >> quota >> period;
        std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
        std::ifstream(folder / "cpu.cfs_period_us") >> period;
        if (quota > 0 && period > 0) least = std::min(least, (quota - 1) / period + 1);
    }
    return least;
}

}  // namespace stridescope::platform
