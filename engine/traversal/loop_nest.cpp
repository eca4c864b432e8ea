#include "engine/traversal/loop_nest.h"

#include <numeric>

#include "engine/traversal/broadcast.h"

namespace stridescope {

Port Port::broadcast(const Layout& own, DType dtype, const Shape& extents) {
    Port port{broadcastLayout(own, extents), dtype, own.shape, std::vector<int>(extents.size(), kNoAxis)};
    std::iota(port.ownAxes.end() - own.rank(), port.ownAxes.end(), 0);
    return port;
}

Coordinate Port::ownCoordinate(const Coordinate& counters) const {
    Coordinate own(ownShape.size());
    for (std::size_t loop = 0; loop < ownAxes.size(); ++loop) {
        if (const int axis = ownAxes[loop]; axis != kNoAxis && ownShape[axis] > 1) own[axis] = counters[loop];
    }
    return own;
}

}  // namespace stridescope
