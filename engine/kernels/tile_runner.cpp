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
        Layout walk = plan.walkOf(operand);
        Source& source = sources_.emplace_back(Source{BlockReader(*storage, dtype, walk), sizeOf(dtype)});
        if (plan.readingOf(operand) == Reading::Transposed) source.crossing = std::move(walk);
    }
}

void TileRunner::run(const Tile& tile) {
    for (Source& source : sources_) {
        if (source.crossing) turn(source, tile);
    }
    plan_.forEachBlock(tile, [&](const Block& block) { runBlock(block); });
}

void TileRunner::turn(Source& source, const Tile& tile) const {
    // Down a column the addresses are consecutive, so one table of the columns serves every tile below and behind.
    const Layout& walk = *source.crossing;
    if (source.offsetsFrom != tile.firstColumn) {
        source.offsetsFrom = tile.firstColumn;
        source.columnOffsets.resize(tile.columns);
        forEachRun(walk, tile.firstColumn, tile.columns,
                   [next = source.columnOffsets.data()](const Cursor::Run& run) mutable {
                       for (Index k = 0; k < run.count; ++k) *next++ = run.address + k * run.stride;
                   });
    }
    // Rows a power of two apart would all fall into the same few cache sets; an odd number of lines spreads them.
    const Index lineCells = kCacheLineBytes / source.size;
    source.pitch = plan_.joinsRows() ? tile.columns : (ceilDivide(tile.columns, lineCells) | 1) * lineCells;
    const Index shift = walk.addressAt(plan_.positionOf(tile) - tile.firstColumn) - walk.offset;
    kernels::transpose(source.size, source.reader.cleanCells() + shift * source.size, source.columnOffsets.data(),
                       tile.rows, tile.columns, source.turned.reserve(tile.rows * source.pitch * source.size),
                       source.pitch);
}

void TileRunner::runBlock(const Block& block) {
    for (std::size_t k = 0; k < sources_.size(); ++k) {
        Source& source = sources_[k];
        blockInputs_[k] = source.crossing ? source.turned.data() + block.tileRow * source.pitch * source.size
                                          : source.reader.read(block.first, block.count);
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
            kernels::stream(next, target, run.count * size);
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
