#pragma once

#include <vector>

#include "engine/kernels/program.h"
#include "engine/kernels/result_writer.h"
#include "engine/traversal/loop_plan.h"

namespace stridescope {

/// The order in which the operands of a loop are touched within one tile. `TileRunner` executes this order and the
/// cache model replays it, both as visitors of `visit`. Operand 0 is the output, as in the LoopPlan.
class TileOrder {
public:
    TileOrder(const LoopPlan& loop, const Program& program, Writing writing) : loop_(loop) {
        const bool isOneKernel = program.size() <= 1 && writing != Writing::Buffered;
        for (int operand = 1; operand < loop.operandCount(); ++operand) {
            const Reading reading = loop.readingOf(operand);
            (reading == Reading::Transposed                  ? transposed_
             : reading == Reading::Contiguous && isOneKernel ? inLockstep_
                                                             : gathered_)
                .push_back(operand);
        }
        storesLate_ = writing == Writing::Buffered || (writing == Writing::Streamed && !program.isCopy());
        if (!storesLate_) inLockstep_.push_back(0);
    }

    /// The inputs whose whole tile is first transposed into a buffer.
    const std::vector<int>& transposed() const { return transposed_; }
    /// The operands that the program reads and writes where they lie, all together, a vector at a time.
    const std::vector<int>& inLockstep() const { return inLockstep_; }
    /// Whether a block is computed into scratch memory, and then written in a step of its own.
    bool storesLate() const { return storesLate_; }

    template <typename Visitor>
    void visit(const Tile& tile, Visitor& visitor) const {
        for (const int operand : transposed_) visitor.transpose(operand, tile);
        loop_.forEachBlock(tile, [&](const Block& block) {
            for (const int operand : gathered_) visitor.gather(operand, block);
            visitor.compute(block);
            if (storesLate_) visitor.store(block);
        });
    }

private:
    const LoopPlan& loop_;
    std::vector<int> transposed_;
    /// The inputs whose blocks are read one after the other, before the program runs.
    std::vector<int> gathered_;
    std::vector<int> inLockstep_;
    bool storesLate_ = false;
};

}  // namespace stridescope
