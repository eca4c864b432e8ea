#include "engine/ops/chunk_folder.h"

#include <algorithm>
#include <bit>

#include "engine/kernels/transpose.h"
#include "engine/ops/run.h"

namespace stridescope {
namespace {

/// So many totals keep the vector units busy. A shorter fold is never split: it gives the bits of a plain loop.
constexpr Index kBusyLanes = 64;

}  // namespace

ChunkFolder::ChunkFolder(const Run& run, std::byte* output, std::optional<TurnDuties> duties)
    : formula_(run.node.recipe().formula()),
      loop_(run.record.loop),
      type_(run.record.pass.dtype),
      resultType_(run.node.dtype()),
      identity_(kernels::identityOf(*formula_.combiner, type_)),
      computer_(run, duties),
      writer_(output, sizeOf(resultType_)),
      results_(loop_.walkOfResults()) {}

void ChunkFolder::fold(const Block& block) {
    const kernels::Terms terms = computer_.termsAt(block);
    const Index length = loop_.foldLength();
    const Index width = loop_.foldWidth();
    const Index step = block.first / width % length;
    if (running_.steps == 0 && width > 1) {
        const Index count = std::min(loop_.tileColumns(), width - block.first % width);
        const Index splits =
            std::min(kBusyLanes / count, static_cast<Index>(std::bit_floor<std::uint64_t>(length / 4)));
        start(loop_.resultAt(block.first), count, formula_.findsPosition ? 1 : std::max<Index>(splits, 1), step);
    } else if (running_.steps == 0) {
        start(block.first / length, std::max<Index>(block.count / length, 1), 1, step);
    }

    const Index steps = block.count / running_.count;
    std::byte* const totals = running_.totals.data();
    if (width > 1 || length < kBusyLanes) {
        addRows(width > 1 ? terms : transposed(terms, running_.count), step, steps);
    } else if (formula_.findsPosition) {
        kernels::findInRows(*formula_.combiner, terms, running_.count, steps, step, {totals, running_.positions.data()},
                            computer_.ahead());
    } else {
        kernels::foldRows(*formula_.combiner, type_, terms, running_.count, steps, totals, computer_.ahead());
    }
    running_.steps += steps;
    if (step + steps == length) close();
}

std::vector<RunningResults> ChunkFolder::unfinished() && {
    if (running_.steps > 0) close();
    return std::move(unfinished_);
}

void ChunkFolder::merge(RunningResults& whole, const RunningResults& later) {
    const kernels::Terms totals{later.totals.data(), type_};
    if (!formula_.findsPosition)
        return kernels::foldColumns(*formula_.combiner, type_, totals, 1, whole.count, whole.totals.data(),
                                    computer_.ahead());
    constexpr Index kFromLater = -1;
    kernels::findInColumns(*formula_.combiner, totals, 1, whole.count, kFromLater,
                           {whole.totals.data(), whole.positions.data()}, computer_.ahead());
    for (Index k = 0; k < whole.count; ++k) {
        if (whole.positions[k] == kFromLater) whole.positions[k] = later.positions[k];
    }
}

void ChunkFolder::write(RunningResults& results) {
    for (Index k = 0; formula_.dividesByCount && k < results.count; ++k)
        reinterpret_cast<double*>(results.totals.data())[k] /= static_cast<double>(loop_.foldLength());
    const void* const cells =
        formula_.findsPosition ? static_cast<void*>(results.positions.data()) : results.totals.data();
    const DType type = formula_.findsPosition ? DType::Int64 : type_;
    // A kernel would pad one cell to a whole group.
    if (results.count == 1)
        return writer_.write(Scalar(type, cells).as(resultType_).data(), results_, {results.first, 1});
    kernels::cast(type, resultType_, cells, cast_.reserve(results.count * sizeOf(resultType_)), results.count);
    writer_.write(cast_.data(), results_, {results.first, results.count});
}

void ChunkFolder::start(Index first, Index count, Index splits, Index step) {
    running_.first = first;
    running_.count = count;
    splits_ = splits;
    running_.totals.resize(count * splits * sizeOf(type_));
    kernels::fill(sizeOf(type_), identity_.data(), running_.totals.data(), count * splits);
    if (formula_.findsPosition) running_.positions.assign(count, step);
}

void ChunkFolder::addRows(const kernels::Terms& terms, Index step, Index rows) {
    const kernels::Op combiner = *formula_.combiner;
    const Index count = running_.count;
    std::byte* const totals = running_.totals.data();
    kernels::Lookahead& ahead = computer_.ahead();
    if (formula_.findsPosition)
        return kernels::findInColumns(combiner, terms, rows, count, step, {totals, running_.positions.data()}, ahead);
    const Index rest = rows % splits_;
    kernels::foldColumns(combiner, type_, terms, rows / splits_, splits_ * count, totals, ahead);
    if (rest > 0)
        kernels::foldColumns(combiner, type_, terms.after((rows - rest) * count), 1, rest * count, totals, ahead);
}

kernels::Terms ChunkFolder::transposed(const kernels::Terms& terms, Index folds) {
    const Index size = sizeOf(terms.dtype);
    const Index length = loop_.foldLength();
    if (length == 1) return terms;
    while (std::ssize(foldOffsets_) < folds) foldOffsets_.push_back(std::ssize(foldOffsets_) * length * size);
    std::byte* const out = transposed_.reserve(folds * length * size);
    kernels::transpose({size, terms.cells, foldOffsets_.data(), length, folds, out, folds * size, true},
                       computer_.ahead());
    return {out, terms.dtype};
}

void ChunkFolder::close() {
    std::byte* const totals = running_.totals.data();
    if (splits_ > 1) {
        kernels::foldColumns(*formula_.combiner, type_, kernels::Terms{totals, type_}.after(running_.count),
                             splits_ - 1, running_.count, totals, computer_.ahead());
    }
    if (std::exchange(running_.steps, 0) == loop_.foldLength()) return write(running_);
    unfinished_.push_back(running_);
}

}  // namespace stridescope
