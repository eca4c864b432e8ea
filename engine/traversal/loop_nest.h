#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/core/band_plan.h"
#include "engine/core/buffer.h"
#include "engine/core/dtype.h"
#include "engine/core/layout.h"
#include "engine/traversal/hits.h"

// The loop nest
//
// Every operation is a nest of counted loops. One *step* is one point of the nest: it reads one cell through each read
// port, computes, and writes one cell through the write port. For `z = x + b`, with x of shape (2, 3) and b of (3,):
//
//     extents (2, 3)    reads: x strides (3, 1), b strides (0, 1)    write: z strides (3, 1)
//
// Stride 0 in a read port is a broadcast. Stride 0 in the write port is a reduced loop: `x.sum()` writes with (0, 0).
namespace stridescope {

/// One axis of a tensor that is addressed by the values of an index tensor, and not by a loop.
struct Lookup {
    static constexpr int kNoPort = -1;

    /// The axis, and its stride.
    int axis = 0;
    Index stride = 0;
    /// The indices as int64, counted from the start. They are computed with the line, and never evicted.
    BufferPtr indices;
    /// Where each step finds its index among those.
    Layout layout;
    /// The read port through which a step reads that index.
    int port = kNoPort;
    /// In place of `indices`: they are the positions of these hits on this axis of their mask.
    std::shared_ptr<const Hits> hits;
    int maskAxis = 0;

    const Index* data() const { return reinterpret_cast<const Index*>(indices->bytes().data()); }
    /// It is 0 for a step that fails because it would read its index out of bounds.
    Index indexAt(const Coordinate& counters) const;
    /// Adds what it contributes to the addresses of the row-major steps from `first` on.
    void addTo(Index first, std::span<Index> addresses) const;
};

/// How the loops of a nest address one tensor.
struct Port {
    static constexpr int kNoAxis = -1;

    /// Over the nest's extents, so the loop counters are a coordinate of it. The lookups add to its addresses.
    Layout layout;
    DType dtype = DType::Float32;
    /// The tensor's own shape, and for each loop the axis of it that the loop moves, or `kNoAxis`.
    Shape ownShape;
    std::vector<int> ownAxes;
    /// Set if the tensor is accessed band by band, with addresses that are local to the bands of this plan.
    BandPlanPtr bands;
    /// How far one step of each loop moves its axis. Empty if that is 1 for all. In a window, two loops move one axis.
    std::vector<Index> ownSteps;
    /// The own coordinate at which all counters are 0. Empty if that is the first cell.
    Coordinate ownStart;
    std::vector<Lookup> lookups;
    /// Set in a `for` block, where a loop may move several axes: the position on each axis, as a layout over the loops.
    /// `ownAxes` then has the first axis that each loop moves.
    std::vector<Layout> subscripts;

    /// Lines the tensor's axes up with the innermost loops. Its shape must broadcast to the extents.
    static Port broadcast(const Layout& own, DType dtype, const Shape& extents);
    /// Lets each loop move the axis that `axes` names. An axis of extent 1 is broadcast.
    static Port along(const Layout& own, DType dtype, const Shape& extents, std::vector<int> axes,
                      std::vector<Index> steps = {});

    Index addressOf(const Coordinate& counters) const;
    /// Computes the addresses of the row-major steps from `first` on.
    void addressesFrom(Index first, std::span<Index> addresses) const;
    /// Finds the last of the row-major steps before `end` that accesses this address. With lookups it may go through
    /// all of them.
    std::optional<Index> lastStepAt(Index address, Index end) const;
    /// Whether its address depends on this loop's counter.
    bool movesWith(int loop) const { return layout.strides[loop] != 0 || isLookedUpOn(loop); }
    /// Whether the indices of a lookup change along this loop.
    bool isLookedUpOn(int loop) const;
    /// The layout with each loop that does not move it cut down to its first step.
    Layout withoutRepeats() const;

    /// Returns the tensor's own coordinate of the cell that is accessed at these loop counters.
    Coordinate ownCoordinate(const Coordinate& counters) const;
    /// Changes the counters of the `free` loops so that they reach this cell of the tensor. Empty if they cannot.
    std::optional<Coordinate> countersReaching(const Coordinate& own, Coordinate counters, std::vector<int> free) const;
};

/// A box of a nest's points, which is copied from one operand.
struct Piece {
    Coordinate start;
    Shape extents;
    /// The steps of the pieces before it.
    Index firstStep = 0;

    bool contains(const Coordinate& counters) const;
    /// Restricts a layout over the whole nest to this box.
    Layout partOf(const Layout& layout) const { return {extents, layout.strides, layout.addressOf(start)}; }
    /// Counts the points of the box that come before these counters in row-major order.
    Index stepsBefore(const Coordinate& counters) const;
};

struct LoopNest {
    /// The trip counts, outermost first. The written order counts through them in row-major order.
    Shape extents;
    /// In the order in which a step reads them.
    std::vector<Port> reads;
    Port write;
    /// Set if the steps go through the bands of this plan one after the other, each in row-major order.
    BandPlanPtr bands;
    /// The loops along which steps go into one running result, in ascending order.
    std::vector<int> folded;
    /// If there are any, the steps go through them one after the other, and those of piece k read through port k alone.
    std::vector<Piece> pieces;

    /// The port of a participant: the reads come first, and then the write.
    const Port& portOf(Index participant) const { return participant < std::ssize(reads) ? reads[participant] : write; }
    /// Whether this read gives the index of a lookup.
    bool readsIndex(int read) const;
};

}  // namespace stridescope
