#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "engine/core/failure.h"

namespace stridescope {

/// Bytes that stay in place for as long as the object lives: a result's memory, or a mapped file.
class Buffer {
public:
    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    virtual ~Buffer() = default;

    virtual std::span<const std::byte> bytes() const = 0;

    /// Fails once the bytes can no longer be trusted, as when a mapped file was cut short. Reading stays safe,
    /// but whatever was computed from them has to be dropped. Cheap enough to call after every run.
    virtual Status checkIntact() const { return {}; }
};

using BufferPtr = std::shared_ptr<const Buffer>;

}  // namespace stridescope
