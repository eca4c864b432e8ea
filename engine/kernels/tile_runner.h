#pragma once

#include "engine/kernels/block_reader.h"
#include "engine/kernels/program.h"
#include "engine/kernels/tile_turner.h"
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

private:
    struct Source {
        BlockReader reader;
        int size = 0;
        kernels::Lookahead ahead;
        /// Whether its blocks are fetched ahead one by one. A turned input is fetched tile by tile.
        bool looksOneBlockAhead = false;
        std::optional<TileTurner> turner;
    };

    void runBlock(const Block& block);
    void write(const void* values, const Block& block);

    const LoopPlan& plan_;
    const Program& program_;
    const LoopMemory& memory_;
    Layout output_;
    std::vector<Source> sources_;
    std::vector<const void*> blockInputs_;
    std::vector<kernels::Lookahead*> lookaheads_;
    Program::Registers registers_;
    Scratch result_;
};

}  // namespace stridescope
