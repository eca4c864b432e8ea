#include <hwy/cache_control.h>

#include <cstring>

#include "engine/kernels/stream_writer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/stream_writer_simd.cpp"
#include <hwy/foreach_target.h>
// Once per target:
#include "engine/kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stridescope::kernels::HWY_NAMESPACE {
namespace {

using Byte = std::uint8_t;

HWY_INLINE void streamLine(const std::byte* in, std::byte* out) {
#if HWY_TARGET == HWY_SCALAR
    std::memcpy(out, in, kCacheLineBytes);
#else
#pragma GCC unroll 4
    for (Index i = 0; i < kCacheLineBytes; i += kLanes<Byte>) {
        const auto vector = hn::LoadU(Tag<Byte>(), reinterpret_cast<const Byte*>(in + i));
        hn::Stream(vector, Tag<Byte>(), reinterpret_cast<Byte*>(out + i));
    }
#endif
}

}  // namespace

/// For a run of a line or more. It completes `before` if that ends where it starts, and leaves its own end in `after`.
void streamRun(const std::byte* in, std::byte* out, Index bytes, Seam& before, Seam& after, LateWrites& late,
               Lookaheads& ahead) {
    constexpr Index kBurstBytes = 4 * kCacheLineBytes;
    const auto head = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(out) % kCacheLineBytes);
    if (before.end == out) {
        std::memcpy(before.last.data() + kCacheLineBytes, in, kCacheLineBytes);
        streamLine(before.last.data() + head, out + head - kCacheLineBytes);
        before.end = nullptr;
    } else if (head != 0) {
        late.add(in, out, head);
    }

    Index done = head;
    for (; done + kBurstBytes <= bytes; done += kBurstBytes) {
        ahead.keepPaceWith(kBurstBytes);
#pragma GCC unroll 4
        for (Index line = 0; line < kBurstBytes; line += kCacheLineBytes)
            streamLine(in + done + line, out + done + line);
    }
    ahead.keepPaceWith(bytes - done + head);
    for (; done + kCacheLineBytes <= bytes; done += kCacheLineBytes) streamLine(in + done, out + done);

    if (done == bytes) return;
    after.settle(late);
    after.end = out + bytes;
    std::memcpy(after.last.data(), in + bytes - kCacheLineBytes, kCacheLineBytes);
}

}  // namespace stridescope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridescope::kernels {

HWY_EXPORT(streamRun);

void LateWrites::Part::write() {
    if (bytes > 0) std::memcpy(target, values.data(), std::exchange(bytes, 0));
}

void LateWrites::add(const std::byte* values, std::byte* target, Index bytes) {
    Part& part = parts_[added_++ % parts_.size()];
    part.write();
    __builtin_prefetch(target, 1);
    part.target = target;
    part.bytes = bytes;
    std::memcpy(part.values.data(), values, kCacheLineBytes);
}

void LateWrites::finish() {
    for (Part& part : parts_) part.write();
}

void Seam::settle(LateWrites& late) {
    if (end == nullptr) return;
    const auto held = static_cast<Index>(reinterpret_cast<std::uintptr_t>(end) % kCacheLineBytes);
    late.add(last.data() + kCacheLineBytes - held, end - held, held);
    end = nullptr;
}

void StreamWriter::write(const std::byte* values, std::byte* target, Index bytes, Index row, Lookaheads& ahead) {
    if (bytes < kCacheLineBytes) {
        ahead.keepPaceWith(bytes);
        std::memcpy(target, values, bytes);
        return;
    }
    Seam& before = seams_[seams_[lastRow_].end == target ? lastRow_ : row];
    HWY_DYNAMIC_DISPATCH(streamRun)(values, target, bytes, before, seams_[row], late_, ahead);
    lastRow_ = row;
}

void StreamWriter::finish() {
    for (Seam& seam : seams_) seam.settle(late_);
    late_.finish();
    hwy::FlushStream();
}

}  // namespace stridescope::kernels
#endif
