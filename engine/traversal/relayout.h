#pragma once

#include <optional>
#include <variant>

#include "engine/core/layout.h"

/// Whether cells can be seen in another arrangement without moving them.
namespace stridescope {

/// Two axes that a reshape would have to walk as one, although outer stride != inner stride * inner extent.
struct Unmergeable {
    int outer = 0;
    int inner = 0;
};

/// Returns the layout that has the same addresses in the same row-major order under a shape of the same count, or why
/// there is none. There is one exactly when NumPy's reshape gives a view.
std::variant<Layout, Unmergeable> reshapedLayout(const Layout& layout, const Shape& shape);

/// Takes the addresses of `view`, which must all be flat indices of `source`, through `source`:
/// result.addressOf(c) == source.addressAt(view.addressOf(c)). Empty if it finds no strides that do so.
std::optional<Layout> composedLayout(const Layout& view, const Layout& source);

/// Returns a layout of the same cells in the order of their addresses, with no broadcast axes. It suits a pass that
/// does not mind the order, and that can count each cell `layout.count() / result.count()` times.
Layout inMemoryOrder(const Layout& layout);

/// Whether two cells may share an address. False only if it is certain that none do.
bool mayOverlap(const Layout& layout);

}  // namespace stridescope
