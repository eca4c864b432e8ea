#pragma once

#include "engine/compare/diagnosis/fix.h"
#include "engine/execution/chunked_reducer.h"
#include "engine/statistics/number_reader.h"

namespace stridescope {

/// A tensor as the search sees it: one double for each cell, such that cells that agree have doubles that agree.
struct SearchedValues {
    enum class Kind {
        Plain,
        /// Where either tensor is complex.
        Magnitude,
        /// Where 64-bit integers must be equal: the remainder by a prime below 2^53, which keeps the low bits apart.
        Remainder,
    };

    HeldTensor held;
    Kind kind = Kind::Plain;

    /// Of a tensor by itself.
    static SearchedValues of(const HeldTensor& held) {
        return {held, isComplex(held.tensor.dtype) ? Kind::Magnitude : Kind::Plain};
    }
    std::optional<Scaling> scaling;

    Index count() const { return held.tensor.count(); }
    int workers() const { return held.tensor.workers; }
};

/// Reads the values that the search sees. Make one for each thread.
class ValueReader {
public:
    explicit ValueReader(const SearchedValues& values)
        : kind_(values.kind), scaling_(values.scaling), reader_(values.held) {}

    /// In row-major order. Good until the next call.
    std::span<const double> read(Index first, Index count);
    double at(Index flat) { return read(flat, 1).front(); }

private:
    SearchedValues::Kind kind_;
    std::optional<Scaling> scaling_;
    NumberReader reader_;
    std::vector<double> values_;
};

/// Reduces the values chunk by chunk. Each chunk starts from `empty`, and `add(part, first, values)` takes in a block
/// whose first value has the flat index `first`.
template <typename Part, typename Add, typename Merge>
Result<Part> reduceValues(const SearchedValues& values, RunControl& control, const Part& empty, const Add& add,
                          const Merge& merge) {
    const auto reduceChunk = [&](ChunkBlocks& blocks) {
        ValueReader reader(values);
        Part part = empty;
        while (blocks.next()) add(part, blocks.first(), reader.read(blocks.first(), blocks.count()));
        return part;
    };
    return ChunkedReducer({values.held.operand()}).reduce(values.workers(), control, reduceChunk, merge);
}

}  // namespace stridescope
