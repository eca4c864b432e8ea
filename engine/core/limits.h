#pragma once

#include "engine/core/index.h"

/// Limits on input, each checked before the work or the allocation. The limit on memory is in storage/memory.h.
namespace stridescope::limits {

inline constexpr Index kRank = 64;
inline constexpr Index kAxisNameBytes = 64;
inline constexpr Index kWorkers = 256;
inline constexpr Index kLeaves = 65'536;
/// The items of a tuple or a list. It is more than the longest line can hold, and bounds what `(0,) * n` can grow to.
inline constexpr Index kItems = Index{1} << 20;
/// The tensors that one call joins, or that a tensor is unpacked into.
inline constexpr Index kPieces = 4096;
inline constexpr Index kLineBytes = Index{1} << 20;
inline constexpr Index kNesting = 200;
/// The depth of a `for` block, and the cells, numbers and operations of its statement.
inline constexpr Index kLoops = 16;
inline constexpr Index kStatementTerms = 1024;
inline constexpr Index kLines = 100'000;
inline constexpr Index kSessionBytes = Index{64} << 20;

// What a file may claim. An inflated .npz member is held to the limit on memory for results.
inline constexpr Index kPathBytes = 4096;
inline constexpr Index kNpyHeaderBytes = Index{1} << 20;
/// The limit of the safetensors format. It also holds for an index of shards, and for the headers of a .npz together.
inline constexpr Index kJsonHeaderBytes = 100'000'000;
inline constexpr Index kHeaderNesting = 32;
inline constexpr Index kMembers = 500'000;
inline constexpr Index kMemberNameBytes = 4096;
/// A GGUF header, or the pickle of a zipped checkpoint.
inline constexpr Index kBinaryHeaderBytes = Index{1} << 30;
/// The values of GGUF metadata that have no fixed size; the instructions of a pickle, and the steps of its search.
inline constexpr Index kHeaderValues = 20'000'000;
inline constexpr Index kPickleObjects = 5'000'000;
inline constexpr Index kStorageKeyBytes = 256;
/// The cells of a saved view that has more of them than its storage, without its broadcast axes.
inline constexpr Index kOverlappingCells = Index{1} << 32;
inline constexpr Index kTextBytes = Index{256} << 20;
inline constexpr Index kTextColumns = Index{1} << 20;

}  // namespace stridescope::limits
