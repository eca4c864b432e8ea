#include "engine/kernels/tile_transposer.h"

#include "engine/traversal/cursor.h"

namespace stridescope {

TileTransposer::TileTransposer(const LoopPlan& plan, int operand, const Storage& storage, DType dtype)
    : plan_(plan),
      size_(sizeOf(dtype)),
      flat_(storage, dtype, Layout::rowMajor({storage.bytes() / size_})),
      walk_(plan.walkOf(operand)) {
    const int first = plan.firstColumnAxis();
    const int end = walk_.rank() - (plan.sharedRun() > 1 ? 1 : 0);
    columns_ = Layout{{walk_.shape.begin() + first, walk_.shape.begin() + end},
                      {walk_.strides.begin() + first, walk_.strides.begin() + end}}
                   .merged();
    constexpr Index kMaxTables = 256;
    const Index across = columns_.rank() <= 1 ? 1 : ceilDivide(plan.columnCount(), plan.tileColumns());
    keepsAllTables_ = across <= kMaxTables && plan.tileCount() >= 16 * across;
    tables_.resize(keepsAllTables_ ? across : 3);
}

// Down a column the addresses are consecutive, so one table of the columns serves every tile below and behind. If the
// columns are evenly spaced, it serves those beside it too.
Index TileTransposer::firstColumnOfTable(const Tile& tile) const {
    return columns_.rank() <= 1 ? 0 : tile.firstColumn;
}

Index TileTransposer::cornerOf(const Tile& tile) const {
    return walk_.addressAt(plan_.positionOf(tile) - firstColumnOfTable(tile)) * size_;
}

TileTransposer::Offsets& TileTransposer::tableOf(const Tile& tile) {
    const Index run = plan_.sharedRun();
    const Index from = firstColumnOfTable(tile);
    const Index place = from / plan_.tileColumns();
    Offsets& table = tables_[keepsAllTables_ || place == 0 ? place : 1 + place % 2];
    if (table.firstColumn != from) {
        table.firstColumn = from;
        table.bytes.resize(std::min(plan_.tileColumns(), plan_.columnCount() - from) / run);
        forEachRun(columns_, from / run, std::ssize(table.bytes),
                   [next = table.bytes.data(), size = size_](const Cursor::Run& cells) mutable {
                       for (Index k = 0; k < cells.count; ++k) *next++ = (cells.address + k * cells.stride) * size;
                   });
    }
    return table;
}

kernels::Transposition TileTransposer::locate(const Tile& tile) {
    const Index run = plan_.sharedRun();
    return {.cellBytes = run * size_,
            .columnOffsets = tableOf(tile).bytes.data(),
            .rows = tile.rows,
            .columns = tile.columns / run,
            .isPacked = columns_.rank() == 1 && columns_.strides.front() == tile.rows * run};
}

void TileTransposer::stage(kernels::Transposition& transposition, Index corner) {
    const Index columnBytes = transposition.rows * transposition.cellBytes;
    std::byte* staged = staged_.reserve(transposition.columns * columnBytes);
    const Index together = transposition.isPacked ? transposition.columns : 1;
    for (Index column = 0; column < transposition.columns; column += together)
        flat_.readInto(staged + column * columnBytes, (corner + transposition.columnOffsets[column]) / size_,
                       together * columnBytes / size_);
    stagedOffsets_.resize(transposition.columns);
    for (Index column = 0; column < transposition.columns; ++column) stagedOffsets_[column] = column * columnBytes;
    transposition.in = staged;
    transposition.columnOffsets = stagedOffsets_.data();
    transposition.isPacked = true;
}

void TileTransposer::transpose(const Tile& tile, kernels::Lookahead& ahead) {
    const Index rowBytes = tile.columns * size_;
    pitch_ = plan_.joinsRows() ? rowBytes : pitchFor(rowBytes);
    kernels::Transposition transposition = locate(tile);
    if (const std::byte* cells = flat_.cleanCells()) {
        transposition.in = cells + cornerOf(tile);
    } else {
        stage(transposition, cornerOf(tile));
    }
    transposition.out = transposed_.reserve(tile.rows * pitch_);
    transposition.pitch = pitch_;
    kernels::transpose(transposition, ahead);
}

void TileTransposer::announce(const Tile& tile, kernels::Lookahead& ahead) {
    if (flat_.cleanCells() == nullptr) return;
    const std::byte* corner = flat_.cleanCells() + cornerOf(tile);
    const kernels::Transposition transposition = locate(tile);
    const Index columnBytes = transposition.rows * transposition.cellBytes;
    if (transposition.isPacked) {
        ahead.add(corner, transposition.columns * columnBytes);
        return;
    }
    if (!keepsAllTables_ || columns_.rank() <= 1 || tile.rows < plan_.rowCount())
        return ahead.add(corner, columnBytes, tableOf(tile).bytes);
    // Short columns often continue each other in memory, though they are not neighbours in the tile.
    Offsets& table = tableOf(tile);
    if (table.runs.empty()) {
        std::vector<Index> sorted = table.bytes;
        std::ranges::sort(sorted);
        for (const Index first : sorted) {
            if (table.runs.empty() || table.runs.back().second < first) table.runs.emplace_back(first, first);
            table.runs.back().second = first + columnBytes;
        }
    }
    for (const auto& [first, end] : table.runs) ahead.add(corner + first, end - first);
}

}  // namespace stridescope
