#include "engine/kernels/tile_runner.h"

#include <algorithm>
#include <cstring>

#include "engine/traversal/cursor.h"

namespace stridescope {

TileRunner::TileRunner(const LoopPlan& plan, const Program& program, const LoopMemory& memory)
    : plan_(plan),
      program_(program),
      memory_(memory),
      output_(plan.walkOf(0).merged()),
      blockInputs_(memory.inputs.size()) {
    if (output_.rank() == 0) output_ = {{1}, {1}, output_.offset};
    if (plan.isTiled() && !plan.joinsRows() && output_.strides.back() == 1 &&
        output_.shape.back() % plan.columnCount() == 0) {
        outputRows_ = plan.walkOf(0);
        outputRows_->shape.resize(plan.firstColumnAxis());
        outputRows_->strides.resize(plan.firstColumnAxis());
        outputRows_ = outputRows_->merged();
    }
    sources_.reserve(memory.inputs.size());
    for (const auto& [storage, dtype] : memory.inputs) {
        const int operand = static_cast<int>(sources_.size()) + 1;
        Source& source = sources_.emplace_back(Source{BlockReader(*storage, dtype, plan.walkOf(operand))});
        const Reading reading = plan.readingOf(operand);
        if (reading == Reading::Transposed) source.transposer.emplace(plan, operand, *storage, dtype);
        source.looksOneBlockAhead =
            memory.streams && reading == Reading::Contiguous && source.reader.cleanCells() != nullptr;
    }
    if (memory.streams) stream_.emplace(plan.panelRows());
}

void TileRunner::run(Index tileNumber) {
    const Tile tile = plan_.tileAt(tileNumber);
    if (plan_.isTiled()) turn(tileNumber, tile);
    if (outputRows_) locateRows(tile);
    panelRow_ = tile.firstRow % plan_.panelRows();
    if (outputRows_ && program_.isCopy() && sources_.front().transposer) {
        for (Index row = 0; row < tile.rows; ++row)
            writeRun(sources_.front().transposer->row(row), rowTargets_[row], tile.columns, row);
    } else {
        plan_.forEachBlock(tile, [&](const Block& block) { runBlock(block); });
    }
}

void TileRunner::finish() {
    if (stream_) stream_->finish();
}

// The next tile is fetched while this one is turned and, if it is streamed, while it is written.
void TileRunner::turn(Index tileNumber, const Tile& tile) {
    nextTile_.clear();
    Index cellBytes = stream_ ? memory_.outputSize : 0;
    for (std::size_t k = 0; k < sources_.size(); ++k) {
        if (!sources_[k].transposer) continue;
        cellBytes += sizeOf(memory_.inputs[k].dtype);
        if (tileNumber + 1 < plan_.tileCount())
            sources_[k].transposer->announce(plan_.tileAt(tileNumber + 1), nextTile_);
    }
    nextTile_.spreadOver(std::max<Index>(tile.rows * tile.columns * cellBytes, 1));
    for (Source& source : sources_) {
        if (source.transposer) source.transposer->turn(tile, nextTile_);
    }
}

// The very next row of a tile is needed sooner than memory can answer, so it is one further down that is fetched.
void TileRunner::announceNext(const Block& block) {
    constexpr Index kRowsAhead = 4;
    const Index next =
        block.first + (plan_.isTiled() && !plan_.joinsRows() ? kRowsAhead * plan_.columnCount() : block.count);
    nextBlock_.clear();
    for (const Source& source : sources_) {
        if (source.looksOneBlockAhead && next < plan_.count())
            source.reader.announce(next, std::min(block.count, plan_.count() - next), nextBlock_);
    }
    nextBlock_.spreadOver(block.count * memory_.outputSize);
}

void TileRunner::locateRows(const Tile& tile) {
    rowTargets_.clear();
    forEachRun(*outputRows_, tile.outer * plan_.rowCount() + tile.firstRow, tile.rows, [&](const Cursor::Run& run) {
        for (Index k = 0; k < run.count; ++k)
            rowTargets_.push_back(memory_.output +
                                  (run.address + k * run.stride + tile.firstColumn) * memory_.outputSize);
    });
}

std::byte* TileRunner::targetOf(const Block& block) const {
    if (outputRows_) return rowTargets_[block.tileRow];
    const Index runLength = output_.shape.back();
    if (output_.strides.back() != 1 || block.first % runLength + block.count > runLength) return nullptr;
    return memory_.output + output_.addressAt(block.first) * memory_.outputSize;
}

void TileRunner::runBlock(const Block& block) {
    for (std::size_t k = 0; k < sources_.size(); ++k) {
        Source& source = sources_[k];
        blockInputs_[k] =
            source.transposer ? source.transposer->row(block.tileRow) : source.reader.read(block.first, block.count);
    }
    if (stream_) announceNext(block);
    if (program_.isCopy()) {
        write(blockInputs_.front(), block);
    } else if (std::byte* target = stream_ ? nullptr : targetOf(block)) {
        program_.run(blockInputs_, target, block.count, registers_);
    } else {
        program_.run(blockInputs_, result_.reserve(block.count * memory_.outputSize), block.count, registers_);
        write(result_.data(), block);
    }
}

void TileRunner::write(const void* values, const Block& block) {
    if (std::byte* target = targetOf(block)) return writeRun(values, target, block.count, block.tileRow);
    const int size = memory_.outputSize;
    forEachRun(output_, block.first, block.count,
               [&, next = static_cast<const std::byte*>(values)](const Cursor::Run& run) mutable {
                   std::byte* target = memory_.output + run.address * size;
                   if (run.stride == 1) {
                       writeRun(next, target, run.count, block.tileRow);
                   } else {
                       kernels::scatter(size, next, target, run.stride, run.count);
                   }
                   next += run.count * size;
               });
}

void TileRunner::writeRun(const void* values, std::byte* target, Index count, Index tileRow) {
    const Index bytes = count * memory_.outputSize;
    if (stream_) {
        stream_->write(static_cast<const std::byte*>(values), target, bytes, panelRow_ + tileRow,
                       {nextTile_, nextBlock_});
    } else {
        std::memcpy(target, values, bytes);
    }
}

}  // namespace stridescope
