#pragma once

#include <string>
#include <vector>

#include "engine/ops/tensor.h"

/// What can be said of a layout from its numbers alone.
namespace stridescope {

/// Sentences: its order, and whether it flips, stretches, overlaps, skips cells or leaves its storage.
std::vector<std::string> layoutFacts(const Tensor& tensor);

/// Two axes with none but axes of extent 1 between them.
struct Seam {
    int outer = 0;
    int inner = 0;
    /// Whether they can be walked as one, so that a reshape across them is a view.
    bool merges = false;
    /// "12 = 3 × 4": the outer stride against the inner extent and stride.
    std::string equation;
};

std::vector<Seam> seamsOf(const Layout& layout);

struct LayoutExample {
    std::string name;
    Layout layout;
};

/// Layouts worth seeing over this tensor's storage: a diagonal, windows, a flip, an overrun and others.
std::vector<LayoutExample> layoutExamples(const Tensor& tensor);

}  // namespace stridescope
