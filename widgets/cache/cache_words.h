#pragma once

#include "widgets/cache/cache_study.h"
#include "widgets/common/notes.h"

/// How the parts of the Cache view name and colour things, and what the Inspector says.
namespace stridescope {

/// That of the first stream through the region.
QColor regionColour(const AccessOrder& order, int region);
QColor orderColour(WalkOrder order);

/// ● or ✕, so that no meaning rests on colour.
Span outcomeSign(bool isHit);

/// "line 3 of x"; or "x 3". Lines count from the start of their buffer.
QString lineName(const CachePicture& picture, Cache::Line line, bool isShort = false);
QString percentText(double share);

CellRef cellAt(const AccessOrder& order, std::uint64_t address);
/// Where the model keeps a cell: in its own storage, or in an aligned copy.
std::vector<std::uint64_t> addressesOf(const AccessOrder& order, const std::optional<CellRef>& cell);

/// What the accesses of the step did.
QString stepSentenceOf(const CachePicture& picture);

std::vector<NoteSection> cacheNotesOf(const CacheStudy& study, const CachePicture& picture);

}  // namespace stridescope
