#include "engine/compare/diagnosis/verification.h"

#include <atomic>

#include "engine/execution/chunked_reducer.h"
#include "engine/ops/copy.h"
#include "engine/ops/views.h"

namespace stridescope {
namespace {

constexpr std::size_t kMaxMismatchesKept = 4;

Result<Tensor> afterMove(const Tensor& tensor, const Move& move) {
    if (move.kind == Move::Kind::Flip) return ops::flip(tensor, move.arguments);
    if (move.kind == Move::Kind::Permute)
        return ops::permute(tensor, TRY(checkedPermutation(move.arguments, tensor.rank())));
    const Result<Tensor> view = ops::viewAs(tensor, move.arguments);
    return view ? view : ops::viewAs(ops::clone(tensor), move.arguments);
}

/// Returns the mismatches of the chunk's first block that has any. It stops once a block before its own is known to
/// have some.
template <typename Number>
std::vector<Index> firstMismatchesOfChunk(const HeldTensor& reference, const HeldTensor& suspect,
                                          const std::optional<Scaling> scaling, const Tolerance tolerance,
                                          ChunkBlocks& blocks, std::atomic<Index>& knownMismatch) {
    NumberReader referenceReader(reference);
    NumberReader suspectReader(suspect);
    std::vector<Index> mismatches;
    while (mismatches.empty() && blocks.next() && blocks.cellsBefore() < knownMismatch) {
        const auto a = referenceReader.read<Number>(blocks.first(), blocks.count());
        const auto cells = suspectReader.read<Number>(blocks.first(), blocks.count());
        for (Index k = 0; k < blocks.count() && mismatches.size() < kMaxMismatchesKept; ++k) {
            const Number b = scaling ? Number(scaling->applyTo(static_cast<double>(std::real(cells[k])))) : cells[k];
            const auto error = std::abs(a[k] - b);
            const bool agrees = std::isfinite(error) ? error <= tolerance.absolute + tolerance.relative * std::abs(a[k])
                                                     : areSameNonFinite(a[k], b);
            if (!agrees) mismatches.push_back(blocks.first() + k);
        }
    }
    if (!mismatches.empty()) knownMismatch = blocks.cellsBefore();
    return mismatches;
}

}  // namespace

Result<Tensor> afterMoves(const Tensor& tensor, const Moves& moves) {
    Tensor result = ops::gathered(tensor);
    for (const Move& move : moves) result = TRY(afterMove(result, move));
    return result;
}

Result<std::vector<Index>> mismatchesAfter(Moves moves, const SearchedValues& reference, const SearchedValues& suspect,
                                           const Tolerance& tolerance, RunControl& control) {
    // Cells are compared in row-major order, which a last reshape would copy them to keep.
    if (!moves.empty() && moves.back().kind == Move::Kind::Reshape) moves.pop_back();
    const HeldTensor fixed = TRY(hold(TRY(afterMoves(suspect.held.tensor, moves)), control));
    std::atomic<Index> knownMismatch = kLargestIndex;
    const auto searchChunk = [&](ChunkBlocks& blocks) {
        return withNumberType(reference.held.tensor.dtype, fixed.tensor.dtype, [&]<typename Number>(Number) {
            return firstMismatchesOfChunk<Number>(reference.held, fixed, suspect.scaling, tolerance, blocks,
                                                  knownMismatch);
        });
    };
    return ChunkedReducer({reference.held.operand(), fixed.operand()})
        .reduce(reference.workers(), control, searchChunk,
                [](std::vector<Index>& first, const std::vector<Index>& later) {
                    if (first.empty()) first = later;
                });
}

}  // namespace stridescope
