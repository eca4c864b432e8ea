#pragma once

#include "engine/pictures/cell_facts.h"
#include "engine/worksheet/evaluation.h"

/// Follows one cell back to the built or loaded cells that made it.
namespace stridescope {

/// An operation of a worksheet, by positions that count from 0. They order as they were evaluated.
struct OperationSite {
    std::size_t line = 0;
    int operation = 0;

    auto operator<=>(const OperationSite&) const = default;
};

/// A cell of a tensor, as an operation gave it or saw it.
struct OriginQuery {
    OperationSite site;
    std::string label;
    Tensor tensor;
    Coordinate coordinate;
};

struct OriginCell {
    struct Input {
        /// A position in `Origin::cells`.
        int cell = 0;
        /// Of a select: "mask", and "chosen branch". Of a lookup or a search: "index". Of a `for` block also
        /// "before the loop". Else empty.
        std::string_view role;
    };

    std::string label;
    Tensor tensor;
    Coordinate coordinate;
    Cell content;

    /// The operation that made it, and the coordinate of the step that did.
    OperationSite site;
    Coordinate walked;
    OperationKind kind = OperationKind::View;
    std::string operation;

    std::vector<Input> inputs;
    std::optional<FilePlace> file;

    /// Whether it was built or loaded. A plain number does not count.
    bool isSource() const { return kind == OperationKind::Build && !tensor.isPlainNumber; }
};

struct Origin {
    /// The first is the one that was asked about. A cell that is used twice is there once.
    std::vector<OriginCell> cells;
    /// If the first is NaN, the earliest that became NaN from no NaN and passed it on; likewise for an infinity.
    std::optional<int> born;
    /// If that NaN was made from an infinity, the earliest cell that had the infinity.
    std::optional<int> infinityBorn;
    /// False if it stopped at a bound. What is not finite is followed first, and so is what a large sum got from it.
    bool isComplete = true;
};

/// Builds the tree of cells behind one cell. Through a select it follows the mask and the chosen branch; through min
/// and max the first extreme cell; through other reductions and products their first 1,024 steps. It stops at 500,000
/// cells in all. It fails for a wrong coordinate.
Result<Origin> originOf(const Evaluation& evaluation, const OriginQuery& query, RunControl& control);

struct OriginRow {
    int cell = 0;
    /// The indentation. It grows only around a fork, so a long chain stays one column.
    int depth = 0;
    std::string_view role;
    bool hasSiblings = false;
    /// Whether it has inputs that are listed further up.
    bool isRepeat = false;
};

/// Lists the first rows of the tree, depth first.
std::vector<OriginRow> outlineOf(const Origin& origin, std::size_t maxRows);

/// Says what made a cell: "sqrt, line 3", "load, line 1: a.npy, byte 136"
std::string makerText(const OriginCell& cell);
/// Says where a NaN or an infinity began: "The NaN was first made by sqrt in line 3." Empty for a finite cell.
std::string birthText(const Origin& origin);

}  // namespace stridescope
