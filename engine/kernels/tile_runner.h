#pragma once

#include <functional>

#include "engine/kernels/block_reader.h"
#include "engine/kernels/tile_order.h"
#include "engine/kernels/tile_transposer.h"

namespace stridescope {

/// What a loop reads and writes. Input k is operand k + 1 of the plan, and the output is operand 0.
struct LoopMemory {
    struct Input {
        const Storage* storage = nullptr;
        DType dtype = DType::Float32;
        /// Whether the storage has just the cells of the current tile, of a loop that is not tiled in two directions.
        bool holdsOneTile = false;
    };

    std::vector<Input> inputs;
    /// Address 0 of the output.
    std::byte* output = nullptr;
    int outputSize = 0;
    Writing writing = Writing::Direct;
    /// Takes each block of results in place of `output`, if the writing is buffered.
    std::function<void(const std::byte* results, const Block& block)> sink;
};

/// Runs a program over the tiles of a plan. Each thread has its own.
class TileRunner {
public:
    TileRunner(const LoopPlan& plan, const Program& program, LoopMemory memory);

    /// Its readers point to its lookahead.
    TileRunner(const TileRunner&) = delete;
    TileRunner& operator=(const TileRunner&) = delete;

    void run(Index tileNumber);
    /// Completes the tiles that were run, so that every thread can read them.
    void finish() { writer_.finish(); }

private:
    friend TileOrder;

    struct Source {
        BlockReader reader;
        /// Whether its blocks are prefetched one by one. A transposed or gathered input is prefetched tile by tile.
        bool looksOneBlockAhead = false;
        std::optional<TileTransposer> transposer;
    };

    // The steps of the TileOrder.
    void transpose(int operand, const Tile& tile);
    void gather(int operand, const Block& block);
    void compute(const Block& block);
    void store(const Block& block);

    void runProgram(const Block& block);
    void announceNextTile(Index tileNumber, const Tile& tile);
    void announceNextBlock(const Block& block);
    void locateRows(const Tile& tile);
    /// Where the block goes, if that is one run of neighbours; else null.
    std::byte* targetOf(const Block& block) const;
    void write(const void* values, const Block& block);

    const LoopPlan& plan_;
    const Program& program_;
    LoopMemory memory_;
    TileOrder order_;
    Layout output_;
    /// The output's outer axes and rows, if each block is one row of a tile and lies side by side in it.
    std::optional<Layout> outputRows_;
    /// For the tile that is being run: the start of each row in the output, and its first row's place in the panel.
    std::vector<std::byte*> rowTargets_;
    Index panelRow_ = 0;
    /// Whether each block is just one transposed row, copied to its place.
    bool copiesRows_ = false;
    std::vector<Source> sources_;
    std::vector<const void*> blockInputs_;
    bool looksOneBlockAhead_ = false;
    ResultWriter writer_;
    Program::Registers registers_;
    Scratch scratch_;
    /// Of the block that was computed last.
    const void* results_ = nullptr;
};

}  // namespace stridescope
