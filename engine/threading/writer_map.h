#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/threading/band_run.h"

namespace stridescope {

/// Lays the cells of a shape that is not empty out flat: the last two axes as rows and columns, and the others as
/// facets side by side. A long vector wraps like text.
class CellSheet {
public:
    struct Place {
        Index row = 0;
        Index column = 0;
    };

    CellSheet() = default;
    /// `aspect` is the width over the height that it should come near.
    CellSheet(Shape shape, double aspect);

    /// Of one facet, and of the whole.
    Index facetRows() const { return facetRows_; }
    Index facetColumns() const { return facetColumns_; }
    Index rows() const { return ceilDivide(facets_, across_) * facetRows_; }
    Index columns() const { return across_ * facetColumns_; }
    bool wraps() const { return shape_.size() == 1 && facetRows_ > 1; }

    Place placeOf(const Coordinate& cell) const;
    /// Empty for a place after the last cell.
    std::optional<Coordinate> cellAt(Place place) const;

    bool operator==(const CellSheet&) const = default;

private:
    Shape shape_;
    Index facetRows_ = 1;
    Index facetColumns_ = 1;
    Index facets_ = 1;
    Index across_ = 1;
};

/// Which block of a `for` block writes which cells of its target, reduced to a grid of *bins* over a CellSheet. Making
/// it takes time in proportion to the bins: of very many writes it takes a random sample, which no period can fool.
struct WriterMap {
    static constexpr int kNobody = -1;
    static constexpr Index kNoLine = -1;

    struct Bin {
        /// The first block that writes here, and how many steps it has done before its first and its last write.
        int block = kNobody;
        Index first = 0;
        Index last = 0;
        bool hasSeveral = false;
        /// One of the shared cache lines that have a cell here.
        Index sharedLine = kNoLine;
    };

    CellSheet sheet;
    int rows = 0;
    int columns = 0;
    std::vector<Bin> bins;

    /// Makes a map of at most so many bins. `sharedLines` is what `sharedCacheLines` gave.
    static Result<WriterMap> of(const BandRun& run, const CellSheet& sheet, int maxRows, int maxColumns,
                                std::span<const Index> sharedLines, RunControl& control);

    const Bin& at(int row, int column) const { return bins[row * columns + column]; }
    std::size_t binOf(CellSheet::Place place) const;
    bool hasABinForEachCell() const { return rows == sheet.rows() && columns == sheet.columns(); }
};

}  // namespace stridescope
