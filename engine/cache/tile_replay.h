#pragma once

#include "engine/cache/access_batcher.h"
#include "engine/kernels/product_runner.h"
#include "engine/kernels/tile_transposer.h"
#include "engine/ops/assembly.h"

namespace stridescope {

/// Makes the accesses of the tiles of a run. It visits the same order as the kernels do: a TileOrder, a ProductOrder or
/// an AssemblyOrder. An operand without a stream makes none.
class AccessOrder::TileReplay {
public:
    TileReplay(const AccessOrder& order, const LoopPlan& loop, std::optional<int> leaf, Batcher& batcher)
        : order_(order),
          loop_(loop),
          batcher_(batcher),
          tiles_(loop, order.pass()->program, order.pass()->writing),
          walkers_(loop.operandCount()) {
        if (!order.trace_.pieces().empty()) {
            assembly_.emplace(*order.trace_.written()->tensor.node);
            return;
        }
        if (loop.productBlocks()) product_.emplace(loop);
        int widest = 1;
        for (int k = 0; k < std::ssize(order.streams_); ++k) {
            const Stream& stream = order.streams_[k];
            const bool isLocal = leaf && (stream.isWrite || order.pass()->readsLeavesOf(stream.tensor));
            const Layout walk = product_                               ? product_->walkOf(stream.source)
                                : stream.isWrite && order.pass()->fold ? loop.walkOfResults()
                                                                       : loop.walkOf(stream.source).merged();
            walkers_[stream.source] = {k, walk, isLocal ? leaf : std::nullopt};
            widest = std::max(widest, sizeOf(stream.tensor.dtype));
        }
        lanes_ = std::max(kernels::vectorBytes() / widest, 1);
        for (const int operand : tiles_.inLockstep()) {
            if (walkers_[operand]) inLockstep_.push_back(*walkers_[operand]);
        }
    }

    void replay(const Tile& tile) {
        if (product_) return product_->visit(tile, *this);
        if (!assembly_ && !order_.pass()->fold) return tiles_.visit(tile, *this);
        loop_.forEachBlock(tile, [&](const Block& block) { assembly_ ? copyPieces(block) : fold(tile, block); });
    }

    void transpose(int operand, const Tile& tile) {
        const Batcher::Walker& walker = *walkers_[operand];
        const Tensor& input = order_.streams_[walker.stream].tensor;
        std::vector<Index> tops;
        forEachRun(walker.layout, loop_.positionOf(tile), tile.columns, [&](const Cursor::Run& run) {
            for (Index k = 0; k < run.count; ++k) tops.push_back(run.address + k * run.stride);
        });
        const bool isClean = isReadInPlace(input);
        const Index cell = loop_.sharedRun();
        TileTransposer::forEachRead(tile.rows, tile.columns / cell, cell * sizeOf(input.dtype), isClean,
                                    [&](Index column, Index row, Index rows) {
                                        batcher_.add(walker, {tops[column * cell] + row * cell, 1, rows * cell});
                                    });
    }

    void gather(int operand, const Block& block) {
        if (walkers_[operand]) batcher_.walk({&*walkers_[operand], 1}, block.first, block.count);
    }

    void compute(const Block& block) {
        if (!inLockstep_.empty()) batcher_.walk(inLockstep_, block.first, block.count, lanes_);
    }

    void store(const Block& block) { gather(0, block); }
    void pack(const ProductOrder::Patch& patch) {
        product_->forEachLine(patch, [&](Index, const Block& cells) { gather(patch.operand, cells); });
    }
    bool multiply(const Tile& /*tile*/, const ProductOrder::Patch& /*group*/) const { return !batcher_.isDone(); }

private:
    void copyPieces(const Block& block) {
        assembly_->visit(block, [&](int piece, const Block& steps) {
            const AssemblyOrder::Part& part = assembly_->parts()[piece];
            const int written = static_cast<int>(order_.streams_.size()) - 1;
            for (const Batcher::Walker& walker : {Batcher::Walker{order_.trace_.readOfPiece(piece).source, part.source},
                                                  Batcher::Walker{written, part.target}})
                batcher_.walk({&walker, 1}, steps.first, steps.count);
        });
    }

    /// Running results are scratch memory. A reduction writes each with the block that finishes it.
    void fold(const Tile& tile, const Block& block) {
        for (int operand = 1; operand < loop_.operandCount(); ++operand) gather(operand, block);
        if (order_.isScan()) return store(block);
        const Index width = loop_.isTiled() ? tile.columns : 1;
        const Index steps = block.first / loop_.foldWidth() % loop_.foldLength() + block.count / width;
        store({loop_.resultAt(block.first), steps / loop_.foldLength() * width});
    }

    const AccessOrder& order_;
    const LoopPlan& loop_;
    Batcher& batcher_;
    TileOrder tiles_;
    std::optional<ProductOrder> product_;
    std::optional<AssemblyOrder> assembly_;
    /// By operand of the loop.
    std::vector<std::optional<Batcher::Walker>> walkers_;
    std::vector<Batcher::Walker> inLockstep_;
    Index lanes_ = 1;
};

}  // namespace stridescope
