#pragma once

#include <cstddef>

namespace stridescope::platform {

/// Whether a limit such as `ulimit -v` makes the stacks of threads compete with the data.
bool isAddressSpaceLimited();

/// Keeps the allocator from setting 64 MiB of a limited address space aside for each thread.
void shareHeapAmongThreads();

/// Whether `count` more threads can run at once. It finds out by starting them.
bool canStartThreads(int count, std::size_t stackBytes);

}  // namespace stridescope::platform
