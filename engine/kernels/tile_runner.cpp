#include "engine/kernels/tile_runner.h"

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
    sources_.reserve(memory.inputs.size());
    for (const auto& [storage, dtype] : memory.inputs) {
        const int operand = static_cast<int>(sources_.size()) + 1;
        const int size = sizeOf(dtype);
        Source& source = sources_.emplace_back(
            Source{BlockReader(*storage, dtype, plan.walkOf(operand)), size, {size, memory.outputSize}});
        const Reading reading = plan.readingOf(operand);
        if (reading == Reading::Transposed) source.turner.emplace(plan, operand, source.reader.cleanCells(), size);
        source.looksOneBlockAhead =
            memory.streams && reading == Reading::Contiguous && source.reader.cleanCells() != nullptr;
        if (memory.streams && (source.turner || source.looksOneBlockAhead)) lookaheads_.push_back(&source.ahead);
    }
}

void TileRunner::run(Index tileNumber) {
    const Tile tile = plan_.tileAt(tileNumber);
    for (Source& source : sources_) {
        if (!source.turner) continue;
        source.turner->turn(tile);
        if (memory_.streams && tileNumber + 1 < plan_.tileCount())
            source.turner->announce(plan_.tileAt(tileNumber + 1), source.ahead);
    }
    plan_.forEachBlock(tile, [&](const Block& block) { runBlock(block); });
}

void TileRunner::runBlock(const Block& block) {
    const Index next = block.first + (plan_.isTiled() && !plan_.joinsRows() ? plan_.columnCount() : block.count);
    for (std::size_t k = 0; k < sources_.size(); ++k) {
        Source& source = sources_[k];
        blockInputs_[k] =
            source.turner ? source.turner->row(block.tileRow) : source.reader.read(block.first, block.count);
        if (source.looksOneBlockAhead && next < plan_.count())
            source.reader.announce(next, std::min(block.count, plan_.count() - next), source.ahead);
    }
    if (program_.isCopy()) {
        write(blockInputs_.front(), block);
        return;
    }
    const Index runLength = output_.shape.back();
    if (!memory_.streams && output_.strides.back() == 1 && block.first % runLength + block.count <= runLength) {
        program_.run(blockInputs_, memory_.output + output_.addressAt(block.first) * memory_.outputSize, block.count,
                     registers_);
        return;
    }
    program_.run(blockInputs_, result_.reserve(block.count * memory_.outputSize), block.count, registers_);
    write(result_.data(), block);
}

void TileRunner::write(const void* values, const Block& block) {
    const int size = memory_.outputSize;
    auto writeRun = [&, next = static_cast<const std::byte*>(values)](const Cursor::Run& run) mutable {
        std::byte* target = memory_.output + run.address * size;
        if (run.stride != 1) {
            kernels::scatter(size, next, target, run.stride, run.count);
        } else if (memory_.streams) {
            kernels::stream(next, target, run.count * size, lookaheads_);
        } else {
            std::memcpy(target, next, run.count * size);
        }
        next += run.count * size;
    };
    if (const Index runLength = output_.shape.back(); block.first % runLength + block.count <= runLength) {
        writeRun({output_.addressAt(block.first), output_.strides.back(), block.count});
    } else {
        forEachRun(output_, block.first, block.count, writeRun);
    }
}

}  // namespace stridescope
