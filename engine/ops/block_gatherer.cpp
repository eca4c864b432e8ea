#include "engine/ops/block_gatherer.h"

#include <algorithm>
#include <cstring>

#include "engine/core/text.h"
#include "engine/kernels/masks.h"

namespace stridescope {
namespace {

const Hits* hitsPickingAll(const Port& source) {
    const Hits* hits = source.lookups.empty() ? nullptr : source.lookups.front().hits.get();
    if (hits == nullptr || source.lookups.size() != hits->shape().size() || source.layout.count() != hits->count())
        return nullptr;
    // With as many steps as hits, no other loop can move the port.
    Layout cells{hits->shape()};
    for (const Lookup& lookup : source.lookups) {
        if (lookup.hits.get() != hits || lookup.maskAxis != std::ssize(cells.strides)) return nullptr;
        cells.strides.push_back(lookup.stride);
    }
    return cells.isRowMajor() ? hits : nullptr;
}

}  // namespace

Gathering::Gathering(const Port& source, bool isClean)
    : hits(isClean ? hitsPickingAll(source) : nullptr), rows(source) {
    for (int loop = rows.layout.rank(); isClean && loop-- > 0;) {
        const Index extent = rows.layout.shape[loop];
        if (extent == 0 || (extent > 1 && (rows.layout.strides[loop] != rowLength || rows.isLookedUpOn(loop)))) break;
        rowLength *= extent;
        rows.layout.shape[loop] = 1;
        for (Lookup& lookup : rows.lookups) lookup.layout.shape[loop] = 1;
    }
}

std::string Gathering::sentence() const {
    if (hits != nullptr) return "A block goes along the source, and keeps the cells whose bits in the mask are set.";
    if (rowLength == 1) return "A block adds the indices to its addresses, and then moves its cells one by one.";
    return fmt::format("A block copies whole runs of {}, one for each index.", countText(rowLength, "cell"));
}

BlockGatherer::BlockGatherer(const Run& run, std::byte* output)
    : port_(run.node.nest().reads.back()),
      source_(*run.inputs.back()),
      cleanCells_(BlockReader::isClean(source_, port_.dtype) ? source_.pieceAt(0).data : nullptr),
      gathering_(port_, cleanCells_ != nullptr),
      size_(sizeOf(port_.dtype)),
      steps_(run.record.pass.output.merged()),
      writer_(output, sizeOf(port_.dtype), run.record.pass.writing) {}

void BlockGatherer::gather(const Block& block) {
    std::byte* const cells = cells_.reserve(block.count * size_ + kernels::kCompressSlack);
    writer_.ahead().block.clear();
    if (gathering_.hits != nullptr) {
        compress(block, cells);
    } else if (gathering_.rowLength > 1) {
        copyRows(block, cells);
    } else {
        copyCells(block, cells);
    }
    writer_.write(cells, steps_, block);
}

void BlockGatherer::compress(const Block& block, std::byte* cells) {
    const Hits& hits = *gathering_.hits;
    kernels::compress(sizeOf(port_.dtype), cleanCells_ + port_.layout.offset * size_, hits.words(),
                      hits.flatOf(block.first), hits.flatOf(block.first + block.count), cells);
}

// The rows of the next block are fetched while this one is written.
void BlockGatherer::copyRows(const Block& block, std::byte* cells) {
    const Index length = gathering_.rowLength;
    const Index end = block.first + block.count;
    const Index nextEnd = std::min(end + block.count, steps_.count());
    const Index firstRow = block.first / length;
    addresses_.resize(ceilDivide(nextEnd, length) - firstRow);
    gathering_.rows.addressesFrom(firstRow, addresses_);
    const auto forEachPart = [&](Index from, Index to, const auto& visit) {
        for (Index row = from / length, step = from; step < to; step = ++row * length) {
            const Index address = addresses_[row - firstRow] + step - row * length;
            visit(cleanCells_ + address * size_, (std::min((row + 1) * length, to) - step) * size_);
        }
    };
    forEachPart(block.first, end, [&](const std::byte* part, Index bytes) {
        std::memcpy(cells, part, bytes);
        cells += bytes;
    });
    kernels::Lookahead& ahead = writer_.ahead().block;
    forEachPart(end, nextEnd, [&](const std::byte* part, Index bytes) { ahead.add(part, bytes); });
    ahead.spreadOver(block.count * size_);
}

void BlockGatherer::copyCells(const Block& block, std::byte* cells) {
    addresses_.resize(block.count);
    port_.addressesFrom(block.first, addresses_);
    if (cleanCells_ != nullptr)
        return kernels::gatherAt(sizeOf(port_.dtype), cleanCells_, addresses_.data(), cells, block.count);
    for (Index k = 0; k < block.count; ++k)
        std::memcpy(cells + k * size_, readCell(source_, port_.dtype, addresses_[k]).data(), size_);
}

}  // namespace stridescope
