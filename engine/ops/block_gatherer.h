#pragma once

#include "engine/ops/run.h"

namespace stridescope {

/// How the kernels of a lookup take its cells.
struct Gathering {
    /// Set if the hits of one mask pick all the cells, from a source that lies as the mask does.
    const Hits* hits = nullptr;
    /// The cells of the inner loops that no index parts, and that lie side by side in the source.
    Index rowLength = 1;
    /// The port without those loops: each of its steps is the start of such a row.
    Port rows;

    /// Only cells that can be used as they lie are taken several at a time.
    Gathering(const Port& source, bool isClean);

    /// Says how a block gets its cells.
    std::string sentence() const;
};

/// Copies the blocks of a lookup: it collects the cells of one, and then writes them. Each thread has its own.
class BlockGatherer {
public:
    BlockGatherer(const Run& run, std::byte* output);

    void gather(const Block& block);
    /// After this, every thread can read all that was written.
    void finish() { writer_.finish(); }

private:
    void compress(const Block& block, std::byte* cells);
    void copyRows(const Block& block, std::byte* cells);
    void copyCells(const Block& block, std::byte* cells);

    const Port& port_;
    const Storage& source_;
    /// Address 0, if the source is clean.
    const std::byte* cleanCells_;
    Gathering gathering_;
    Index size_;
    Layout steps_;
    ResultWriter writer_;
    std::vector<Index> addresses_;
    Scratch cells_;
};

}  // namespace stridescope
