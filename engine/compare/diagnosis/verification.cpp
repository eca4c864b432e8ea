#include "engine/compare/diagnosis/verification.h"

#include <atomic>

#include "engine/compare/block_scan.h"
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

/// Those of the band's first block that has any. It stops once a block before its own is known to have some.
template <typename Number>
std::vector<Index> firstMismatchesOfBand(const HeldTensor& reference, const HeldTensor& suspect,
                                         const std::optional<Scaling> scaling, const Tolerance tolerance,
                                         ScanBlocks& blocks, std::atomic<Index>& knownMismatch) {
    NumberReader<Number> referenceReader(reference);
    NumberReader<Number> suspectReader(suspect);
    std::vector<Index> mismatches;
    while (mismatches.empty() && blocks.next() && blocks.position() < knownMismatch) {
        const Number* a = referenceReader.read(blocks.first(), blocks.count());
        const Number* cells = suspectReader.read(blocks.first(), blocks.count());
        for (Index k = 0; k < blocks.count() && mismatches.size() < kMaxMismatchesKept; ++k) {
            const Number b = scaling ? Number(scaling->applyTo(static_cast<double>(std::real(cells[k])))) : cells[k];
            const auto error = std::abs(a[k] - b);
            const bool agrees = std::isfinite(error) ? error <= tolerance.absolute + tolerance.relative * std::abs(a[k])
                                                     : areSameNonFinite(a[k], b);
            if (!agrees) mismatches.push_back(blocks.first() + k);
        }
    }
    if (!mismatches.empty()) knownMismatch = blocks.position();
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
    const auto scanBand = [&](ScanBlocks& blocks) {
        return withNumberType(reference.held.tensor.dtype, fixed.tensor.dtype, [&]<typename Number>(Number) {
            return firstMismatchesOfBand<Number>(reference.held, fixed, suspect.scaling, tolerance, blocks,
                                                 knownMismatch);
        });
    };
    const auto bands = TRY(scanInBands<std::vector<Index>>({reference.held.tensor.layout, fixed.tensor.layout},
                                                           reference.workers(), control, scanBand));
    for (const std::vector<Index>& band : bands) {
        if (!band.empty()) return band;
    }
    return std::vector<Index>();
}

}  // namespace stridescope
