#pragma once

#include <string>
#include <vector>

#include "engine/ops/tensor.h"

/// Describes a layout from its shape, strides and offset alone.
namespace stridescope {

/// Sentences on the layout's order, and on whether it flips, broadcasts, overlaps, skips cells or goes out of bounds.
std::vector<std::string> layoutFacts(const Tensor& tensor);

/// Two neighbouring axes, ignoring axes of extent 1.
struct AxisPair {
    int outer = 0;
    int inner = 0;
    /// Whether they can be walked as one, so that a reshape across them is a view.
    bool merges = false;
    /// "12 = 3 × 4": the outer stride against the inner extent and stride.
    std::string equation;
};

std::vector<AxisPair> adjacentAxesOf(const Layout& layout);

struct LayoutExample {
    std::string name;
    Layout layout;
};

/// Layouts worth seeing over this tensor's storage: a diagonal, windows, a flip, an overrun and others.
std::vector<LayoutExample> layoutExamples(const Tensor& tensor);

}  // namespace stridescope
