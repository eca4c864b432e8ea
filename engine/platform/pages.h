#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// engine/platform holds every call to the operating system that the C++ library does not cover.
namespace stridescope::platform {

/// Maps anonymous memory, on huge pages where the system has them. Returns null if the system refuses.
std::byte* allocatePages(std::int64_t bytes);
void freePages(std::span<std::byte> pages);

/// The least of the physical memory, the control group's limit and the process's own limits, in bytes.
std::int64_t usableMemory();

}  // namespace stridescope::platform
