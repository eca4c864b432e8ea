#include "engine/kernels/tile_runner.h"

#include <algorithm>

#include "engine/traversal/cursor.h"

namespace stridescope {

TileRunner::TileRunner(const LoopPlan& plan, const Program& program, LoopMemory memory)
    : plan_(plan),
      program_(program),
      memory_(std::move(memory)),
      order_(plan, program, memory_.writing),
      output_(plan.walkOf(0).merged()),
      blockInputs_(memory_.inputs.size()),
      writer_(memory_.output, memory_.outputSize, memory_.writing, plan.panelRows()) {
    if (output_.rank() == 0) output_ = {{1}, {1}, output_.offset};
    if (plan.isTiled() && !plan.joinsRows() && output_.strides.back() == 1 &&
        output_.shape.back() % plan.columnCount() == 0) {
        outputRows_ = plan.walkOf(0);
        outputRows_->shape.resize(plan.firstColumnAxis());
        outputRows_->strides.resize(plan.firstColumnAxis());
        outputRows_ = outputRows_->merged();
    }
    sources_.reserve(memory_.inputs.size());
    for (const auto& [storage, dtype, holdsOneTile] : memory_.inputs) {
        const int operand = static_cast<int>(sources_.size()) + 1;
        const Layout walk =
            holdsOneTile ? Layout{{plan.tileCount(), plan.tileColumns()}, {0, 1}} : plan.walkOf(operand);
        Source& source = sources_.emplace_back(Source{BlockReader(*storage, dtype, walk)});
        const Reading reading = plan.readingOf(operand);
        if (plan.gathersTiles()) source.reader.pace(writer_.ahead().tile);
        if (reading == Reading::Transposed) source.transposer.emplace(plan, operand, *storage, dtype);
        source.looksOneBlockAhead = memory_.writing == Writing::Streamed && !plan.gathersTiles() &&
                                    reading == Reading::Contiguous && !holdsOneTile;
        looksOneBlockAhead_ |= source.looksOneBlockAhead;
    }
    copiesRows_ = outputRows_ && program.isCopy() && sources_.front().transposer && !order_.storesLate();
}

void TileRunner::run(Index tileNumber) {
    const Tile tile = plan_.tileAt(tileNumber);
    if (plan_.isTiled() || plan_.gathersTiles()) announceNextTile(tileNumber, tile);
    if (outputRows_) locateRows(tile);
    panelRow_ = tile.firstRow % plan_.panelRows();
    order_.visit(tile, *this);
}

// The next tile is fetched while this one is transposed or gathered and, if it is streamed, while it is written.
void TileRunner::announceNextTile(Index tileNumber, const Tile& tile) {
    kernels::Lookahead& nextTile = writer_.ahead().tile;
    nextTile.clear();
    Index cellBytes = memory_.writing == Writing::Streamed ? memory_.outputSize : 0;
    for (const int operand : order_.transposed()) {
        cellBytes += sizeOf(memory_.inputs[operand - 1].dtype);
        if (tileNumber + 1 < plan_.tileCount())
            sources_[operand - 1].transposer->announce(plan_.tileAt(tileNumber + 1), nextTile);
    }
    for (int operand = 1; plan_.gathersTiles() && operand < plan_.operandCount(); ++operand) {
        const Reading reading = plan_.readingOf(operand);
        if (reading == Reading::Strided) cellBytes += sizeOf(memory_.inputs[operand - 1].dtype);
        if (reading != Reading::Broadcast && tileNumber + 1 < plan_.tileCount())
            sources_[operand - 1].reader.announce(plan_.boxAround(plan_.tileAt(tileNumber + 1), operand), nextTile);
    }
    nextTile.spreadOver(std::max<Index>(tile.rows * tile.columns * cellBytes, 1));
}

void TileRunner::announceNextBlock(const Block& block) {
    constexpr Index kRowsAhead = 4;
    const Block next = plan_.blockAfter(block, kRowsAhead);
    kernels::Lookahead& nextBlock = writer_.ahead().block;
    nextBlock.clear();
    for (const Source& source : sources_) {
        if (source.looksOneBlockAhead) source.reader.announce(next.first, next.count, nextBlock);
    }
    nextBlock.spreadOver(block.count * (memory_.outputSize + program_.workPerCell()));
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

void TileRunner::transpose(int operand, const Tile& tile) {
    sources_[operand - 1].transposer->transpose(tile, writer_.ahead().tile);
}

void TileRunner::gather(int operand, const Block& block) {
    blockInputs_[operand - 1] = sources_[operand - 1].reader.read(block.first, block.count);
}

// A plain transposition writes one short row for each block, where every instruction counts.
inline void TileRunner::compute(const Block& block) {
    if (!copiesRows_) return runProgram(block);
    writer_.writeRun(sources_.front().transposer->row(block.tileRow), rowTargets_[block.tileRow], block.count,
                     panelRow_ + block.tileRow);
}

void TileRunner::runProgram(const Block& block) {
    for (const int operand : order_.transposed())
        blockInputs_[operand - 1] = sources_[operand - 1].transposer->row(block.tileRow);
    // Reading a clean, contiguous input only takes its address.
    for (const int operand : order_.inLockstep()) {
        if (operand > 0) gather(operand, block);
    }
    if (looksOneBlockAhead_) announceNextBlock(block);
    results_ = blockInputs_.front();
    if (!program_.isCopy()) {
        std::byte* const target = order_.storesLate() ? nullptr : targetOf(block);
        void* const out = target != nullptr ? target : scratch_.reserve(block.count * memory_.outputSize);
        program_.run(blockInputs_, out, block.count, registers_,
                     looksOneBlockAhead_ ? &writer_.ahead().block : nullptr);
        if (target != nullptr) return;
        results_ = out;
    }
    if (!order_.storesLate()) write(results_, block);
}

void TileRunner::store(const Block& block) {
    if (memory_.sink) return memory_.sink(static_cast<const std::byte*>(results_), block);
    write(results_, block);
}

void TileRunner::write(const void* values, const Block& block) {
    const Index row = panelRow_ + block.tileRow;
    if (outputRows_) return writer_.writeRun(values, rowTargets_[block.tileRow], block.count, row);
    writer_.write(values, output_, {block.first, block.count, row});
}

}  // namespace stridescope
