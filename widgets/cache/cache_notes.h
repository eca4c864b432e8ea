#pragma once

#include "widgets/cache/cache_runner.h"
#include "widgets/cache/sweep_runner.h"
#include "widgets/common/notes.h"

/// The names, colours and Inspector text of the Cache tab.
namespace stridescope {

/// The colour of a region of memory, which depends on whether it is written.
QColor regionColour(const AccessOrder& order, int region);

/// ● for a hit and ✕ for a miss, so that no meaning rests on colour alone.
Span outcomeSign(bool isHit);

/// Names a cache line: "line 3 of x", or "x 3" if short. Lines count from the start of their buffer.
QString lineName(const CachePicture& picture, Cache::Line line, bool isShort = false);
QString percentText(double share);

/// The positions of the tensors to draw. Of too many it takes those around the step's first access, and the last.
std::vector<int> tensorsInSight(const CachePicture& picture, int most);

CellRef cellAt(const AccessOrder& order, std::uint64_t address);
/// The model's addresses of a cell: in its own storage, and in any aligned copy.
std::vector<std::uint64_t> addressesOf(const AccessOrder& order, const std::optional<CellRef>& cell);

/// Says which accesses of the step hit, missed or evicted a line.
QString stepSentenceOf(const CachePicture& picture);

/// The sentence on why an order misses, with each loop in its colour.
Spans causeSpansOf(const MissCause& cause, const Trace& trace);

/// Says what a sweep left out, and if its times cannot show what its misses do. Else empty.
QString sweepRemarkOf(const SweepRunner& sweep, const AccessOrder& order);
/// Lists every variant that a sweep tried, and says which it left out.
NoteSection sweepNotesOf(const SweepRunner& sweep);

std::vector<NoteSection> cacheNotesOf(const CacheRunner& runner, WalkOrder which, const CachePicture& picture);

}  // namespace stridescope
