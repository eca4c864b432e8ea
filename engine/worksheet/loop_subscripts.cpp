#include <algorithm>

#include "engine/values/plain_values.h"
#include "engine/worksheet/loop_lowering.h"

namespace stridescope {
namespace {

bool isConstantAffine(const Layout& affine) {
    return std::ranges::count(affine.strides, 0) == affine.rank();
}

/// Whether it only asks a name about its shape or its dtype.
bool asksForShape(const Expression& expression) {
    using Kind = Expression::Kind;
    if (expression.kind == Kind::Call && expression.children.size() == 2)
        return expression.children.front().text == "len" && expression.children.back().kind == Kind::Name;
    const std::string& name = expression.text;
    return expression.kind == Kind::Attribute && expression.children.front().kind == Kind::Name &&
           (name == "shape" || name == "size" || name == "ndim" || name == "numel" || name == "dtype");
}

}  // namespace

std::optional<int> LoopLowering::counterOf(const Expression& expression) const {
    // The outermost range is evaluated before any counter is bound.
    if (expression.kind != Expression::Kind::Name || statement_.counters.empty()) return std::nullopt;
    const auto found = std::ranges::find(block_.loops, expression.text, &LoopHead::counter);
    return found != block_.loops.end() ? std::optional(static_cast<int>(found - block_.loops.begin())) : std::nullopt;
}

bool LoopLowering::mentionsCounter(const Expression& expression) const {
    return counterOf(expression) ||
           std::ranges::any_of(expression.children, [&](const Expression& child) { return mentionsCounter(child); });
}

bool LoopLowering::mentionsTarget(const Expression& expression) {
    if (statement_.counters.empty() || asksForShape(expression) || counterOf(expression)) return false;
    if (expression.kind != Expression::Kind::Name)
        return std::ranges::any_of(expression.children, [&](const Expression& child) { return mentionsTarget(child); });
    const NameBindingPtr binding = interpreter_.lookUp(expression.text);
    return binding && binding->value && std::ranges::any_of(binding->value->itemsOrSelf(), [&](const Value& item) {
               return item.as<Tensor>() != nullptr && item.as<Tensor>()->storageId() == target_;
           });
}

Result<Layout> LoopLowering::affineOf(const Expression& expression) {
    using Kind = Expression::Kind;
    if (!varies(expression)) {
        const Value value = TRY(context_.plain(TRY(interpreter_.evaluate(expression)))).value;
        const Result<Index> number = integerOf(value);
        if (!number || value.as<Scalar>()->dtype() == DType::Bool)
            return notOffered(expression.span, fmt::format("{} as an index or a bound", value.text()),
                              "Use an integer.");
        return combined(constantOf(*number), 1, constantOf(0), 0);
    }
    if (const std::optional<int> loop = counterOf(expression)) {
        if (*loop < std::ssize(statement_.counters)) return statement_.counters[*loop].values;
        return notOffered(expression.span, "A range that uses its own counter, or an inner one");
    }
    const std::vector<Expression>& children = expression.children;
    const std::string& sign = expression.text;
    if (expression.kind == Kind::Call && children.size() == 3 && children.front().kind == Kind::Name &&
        (children.front().text == "min" || children.front().text == "max"))
        return extremeOf(expression);
    if (expression.kind == Kind::Operator && (sign == "+" || sign == "-" || sign == "*")) {
        const Layout left = children.size() > 1 ? TRY(affineOf(children.front())) : constantOf(0);
        const Layout right = TRY(affineOf(children.back()));
        if (sign != "*") return combined(left, 1, right, sign == "+" ? 1 : -1);
        if (isConstantAffine(left)) return combined(right, left.offset, left, 0);
        if (isConstantAffine(right)) return combined(left, right.offset, right, 0);
    }
    if (!mentionsCounter(expression)) return notOffered(expression.span, "An index or a bound that reads the target");
    return notOffered(
        expression.span, fmt::format("{}, which is not affine in the counters,", interpreter_.labelOf(expression.span)),
        "Add counters, and multiply them by constants. An index may also be a cell of an integer tensor.");
}

Result<Layout> LoopLowering::extremeOf(const Expression& call) {
    Layout left = TRY(affineOf(call.children[1]));
    Layout right = TRY(affineOf(call.children[2]));
    const Reach excess = reachOf(TRY(combined(left, 1, right, -1)));
    if (excess.lowest < 0 && excess.highest > 0) {
        return notOffered(call.span,
                          fmt::format("{}, which cuts some iterations short,", interpreter_.labelOf(call.span)),
                          "Choose a tile size that divides the length.");
    }
    return (excess.highest <= 0) == (call.children.front().text == "min") ? std::move(left) : std::move(right);
}

Result<Layout> LoopLowering::combined(const Layout& left, Index leftFactor, const Layout& right,
                                      Index rightFactor) const {
    constexpr WideInteger kLargest = WideInteger{1} << 58;
    WideInteger furthest = 0;
    const auto sumOf = [&](Index one, Index other, Index times) {
        const WideInteger sum = WideInteger{one} * leftFactor + WideInteger{other} * rightFactor;
        furthest = std::min(furthest + std::min(sum < 0 ? -sum : sum, kLargest) * times, kLargest);
        return static_cast<Index>(sum);
    };
    Layout sum = constantOf(sumOf(left.offset, right.offset, 1));
    for (std::size_t loop = 0; loop < extents_.size(); ++loop)
        sum.strides[loop] = sumOf(left.strides[loop], right.strides[loop], std::max<Index>(extents_[loop] - 1, 1));
    if (furthest >= kLargest) return fail(FailureKind::LimitExceeded, "Counters and subscripts must stay below 2^58.");
    return sum;
}

Reach LoopLowering::reachOf(Layout affine) const {
    std::ranges::transform(extents_, affine.shape.begin(), [](Index extent) { return std::max<Index>(extent, 1); });
    return affine.reach();
}

Status LoopLowering::addLoop(const LoopHead& head) {
    const std::size_t loop = statement_.counters.size();
    const std::vector<Expression>& bounds = head.bounds;
    const Layout start = bounds.size() > 1 ? TRY(affineOf(bounds[0])) : constantOf(0);
    const Layout stop = TRY(affineOf(bounds[bounds.size() > 1 ? 1 : 0]));
    const Layout step = bounds.size() > 2 ? TRY(affineOf(bounds[2])) : constantOf(1);
    const Layout length = TRY(combined(stop, 1, start, -1));
    const Reach lengths = reachOf(length);
    if (lengths.lowest != lengths.highest || !isConstantAffine(step)) {
        return notOffered(head.iterable, "A triangular bound, whose number of iterations depends on a counter,",
                          "Give the loop the same length each time, as in range(i, i + 8).");
    }
    if (step.offset == 0)
        return Failed(Failure{.message = "The step is 0, so the range would never end.", .span = bounds[2].span});
    const Index towardsStop = step.offset > 0 ? length.offset : -length.offset;
    extents_[loop] = ceilDivide(std::max<Index>(towardsStop, 0), std::abs(step.offset));

    Layout iteration = constantOf(head.isReversed ? std::max<Index>(extents_[loop] - 1, 0) : 0);
    iteration.strides[loop] = head.isReversed ? -1 : 1;
    Layout values = TRY(combined(start, 1, iteration, step.offset));
    statement_.counters.push_back({head.counter, 0, std::move(values)});
    if (head.isParallel) statement_.parallelLoop = static_cast<int>(loop);
    return {};
}

}  // namespace stridescope
