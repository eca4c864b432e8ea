#include "engine/cache/miss_kinds.h"

#include <bit>

namespace stridescope {
namespace {

constexpr int kFollowedLineBits = 11;
constexpr Index kSampledRefetches = 512;
/// About 100 MB.
constexpr std::size_t kMaxSeenPages = std::size_t{1} << 20;

}  // namespace

MissKinds& MissKinds::operator+=(const MissKinds& more) {
    compulsory += more.compulsory;
    capacity += more.capacity;
    conflict += more.conflict;
    unclassified += more.unclassified;
    return *this;
}

MissKinds MissAnalysis::total() const {
    MissKinds sum;
    for (const MissKinds& kinds : byTensor) sum += kinds;
    return sum;
}

MissClassifier::MissClassifier(const AccessOrder& order, const CacheGeometry& geometry)
    : order_(order),
      lineShift_(std::countr_zero(static_cast<std::uint64_t>(geometry.lineBytes))),
      followed_(std::size_t{1} << kFollowedLineBits),
      analysis_{std::vector<MissKinds>(order.tensors().size())} {
    if (geometry.sets() > 1)
        fullyAssociative_.emplace(CacheGeometry{geometry.bytes, geometry.lineBytes, geometry.lines()});
}

void MissClassifier::add(std::span<const MemoryAccess> accesses, std::span<const std::uint8_t> missed) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    WideCache* const second = fullyAssociative_ ? &*fullyAssociative_ : nullptr;
    Followed* const followed = followed_.data();
    const std::uint8_t* flag = missed.data();
    for (const MemoryAccess& access : accesses) {
        const Cache::Line line = access.address >> lineShift_;
        const bool wouldHit = second != nullptr && second->touch(line).isHit;
        Followed& slot = followed[line * kGoldenRatio >> (64 - kFollowedLineBits)];
        if (*flag++ != 0) {
            MissKinds& kinds = analysis_.byTensor[order_.streams()[access.stream].owner];
            kinds.conflict += wouldHit ? 1 : 0;
            if (!wouldHit) countFullMiss(line, kinds);
            if (slot.line == line) sample({accesses_, slot.lastAccess, access.stream});
        }
        if (slot.line == line || slot.line == Cache::kEmpty) slot = {line, accesses_};
        ++accesses_;
    }
}

void MissClassifier::countFullMiss(Cache::Line line, MissKinds& kinds) {
    const auto page =
        seen_.size() < kMaxSeenPages ? seen_.try_emplace(line / kLinesPerPage).first : seen_.find(line / kLinesPerPage);
    if (page == seen_.end()) {
        ++kinds.unclassified;
        return;
    }
    ++(page->second[line % kLinesPerPage] ? kinds.capacity : kinds.compulsory);
    page->second[line % kLinesPerPage] = true;
}

// Reservoir sampling: each is kept with the same chance.
void MissClassifier::sample(const MissAnalysis::Refetch& refetch) {
    if (++refetches_ <= kSampledRefetches) {
        analysis_.refetches.push_back(refetch);
    } else if (const Index place = static_cast<Index>(random_()) % refetches_; place < kSampledRefetches) {
        analysis_.refetches[place] = refetch;
    }
}

}  // namespace stridescope
