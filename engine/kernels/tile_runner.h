#pragma once

#include "engine/kernels/block_reader.h"
#include "engine/kernels/program.h"
#include "engine/kernels/stream_writer.h"
#include "engine/kernels/tile_transposer.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// What a loop reads and writes. Input k is operand k + 1 of the plan, and the output is operand 0.
struct LoopMemory {
    struct Input {
        const Storage* storage = nullptr;
        DType dtype = DType::Float32;
    };

    std::vector<Input> inputs;
    /// Address 0 of the output.
    std::byte* output = nullptr;
    int outputSize = 0;
    /// Whether the output is written past the cache.
    bool streams = false;
};

/// One thread's means of running a program over the tiles of a plan.
class TileRunner {
public:
    TileRunner(const LoopPlan& plan, const Program& program, const LoopMemory& memory);

    void run(Index tileNumber);
    /// Completes the tiles that were run, so that every thread can read them.
    void finish();

private:
    struct Source {
        BlockReader reader;

        /// Whether its blocks are fetched ahead one by one. A turned input is fetched tile by tile.
        bool looksOneBlockAhead = false;
        std::optional<TileTransposer> transposer;
    };

    void turn(Index tileNumber, const Tile& tile);
    void announceNext(const Block& block);
    void locateRows(const Tile& tile);
    /// Where the block goes, if that is one run of neighbours; else null.
    std::byte* targetOf(const Block& block) const;
    void runBlock(const Block& block);
    void write(const void* values, const Block& block);
    void writeRun(const void* values, std::byte* target, Index count, Index tileRow);

    const LoopPlan& plan_;
    const Program& program_;
    const LoopMemory& memory_;
    Layout output_;
    /// The output's outer axes and rows, if each block is one row of a tile and lies side by side in it.
    std::optional<Layout> outputRows_;
    /// For the tile that is being run: the start of each row in the output, and its first row's place in the panel.
    std::vector<std::byte*> rowTargets_;
    Index panelRow_ = 0;
    std::vector<Source> sources_;
    std::vector<const void*> blockInputs_;
    kernels::Lookahead nextTile_;
    kernels::Lookahead nextBlock_;
    std::optional<kernels::StreamWriter> stream_;
    Program::Registers registers_;
    Scratch result_;
};

}  // namespace stridescope
