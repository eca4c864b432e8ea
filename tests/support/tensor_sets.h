#pragma once

#include "engine/compare/tensor_set.h"
#include "tests/support/sheet.h"

namespace stridescope::testing {

/// Makes a set of the tensors that these lines bind, in their order. A name that begins with _ is left out, and so is a
/// line that binds none.
inline TensorSet setOfLines(const std::vector<std::string>& lines) {
    const Sheet sheet(lines);
    TensorSet set;
    std::vector<Tensor> tensors;
    for (const std::string& line : lines) {
        const std::size_t end = line.find_first_of(" [");
        if (line.front() == '_' || line[end] == '[') continue;
        set.names.push_back(line.substr(0, end));
        tensors.push_back(sheet.tensor(set.names.back()));
        set.shapes.push_back(tensors.back().shape());
    }
    set.load = [tensors](std::size_t position, RunControl&) { return tensors[position]; };
    return set;
}

}  // namespace stridescope::testing
