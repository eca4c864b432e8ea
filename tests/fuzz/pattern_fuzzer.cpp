#include <algorithm>

#include "engine/core/shape.h"
#include "engine/functions/patterns/einops_pattern.h"
#include "engine/functions/patterns/einsum_equation.h"
#include "tests/fuzz/checks.h"

namespace stridescope::fuzzing {
namespace {

/// A shape of up to three axes, with extents from 0 to 3.
Shape shapeOf(std::uint8_t bits) {
    Shape shape(bits % 4);
    for (Index& extent : shape) extent = (bits /= 4) % 4;
    return shape;
}

void checkEinsum(std::string_view text, const std::vector<Shape>& shapes) {
    const Result<EinsumEquation> equation = parseEinsum(text, shapes);
    if (!equation) return require(!equation.error().message.empty(), "a refusal has a cause");
    for (std::size_t k = 0; k < shapes.size(); ++k) {
        require(equation->inputs[k].size() == shapes[k].size(), "each axis has a letter");
        for (std::size_t axis = 0; axis < shapes[k].size(); ++axis)
            require(shapes[k][axis] == 1 || shapes[k][axis] == equation->extents.at(equation->inputs[k][axis]),
                    "an axis has the extent of its letter");
    }
    const Result<EinsumEquation> again = parseEinsum(equation->text(), shapes);
    require(again && again->text() == equation->text(), "an equation that is written out reads back");
}

void checkEinops(std::string_view text, const Shape& shape, bool hasLength) {
    const Result<EinopsPlan> plan =
        planEinops(text, shape, hasLength ? std::map<std::string, Index>{{"b", 2}} : std::map<std::string, Index>());
    if (!plan) return require(!plan.error().message.empty(), "a refusal has a cause");
    require(checkedCount(plan->elementary).value_or(countOf(shape)) == countOf(shape),
            "cutting axes apart keeps the cells");
    require(std::ranges::is_permutation(plan->order, identityPermutation(static_cast<int>(plan->elementary.size()))),
            "each axis has one place");
    require(plan->repeated.size() + plan->reducedAxes == plan->order.size() + plan->newAxes.size(),
            "an axis stays, goes or is new");
}

}  // namespace
}  // namespace stridescope::fuzzing

// The first two bytes give the shapes, and the rest is the pattern.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope::fuzzing;
    if (size < 2) return -1;
    const std::string_view text = textOf(data + 2, size - 2);
    checkEinsum(text, {shapeOf(data[0])});
    checkEinsum(text, {shapeOf(data[0]), shapeOf(data[1])});
    checkEinops(text, shapeOf(data[0]), data[1] % 2 == 0);
    return 0;
}
