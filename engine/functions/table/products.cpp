#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/patterns/einsum_equation.h"
#include "engine/functions/table/table.h"
#include "engine/ops/pointwise.h"
#include "engine/ops/product.h"
#include "engine/ops/views.h"
#include "engine/traversal/broadcast.h"
#include "engine/traversal/result_order.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace stridescope::table {

namespace {

using ops::ProductLoop;

/// Returns the dtype of a product. PyTorch promotes nothing there.
Result<DType> productType(Call& call, const Tensor& left, const Tensor& right) {
    if (call.library() == Dialect::Torch && left.dtype != right.dtype)
        return fail(FailureKind::InvalidArgument,
                    "PyTorch multiplies matrices of one dtype, not {} and {}. Cast one of them.", nameOf(left.dtype),
                    nameOf(right.dtype));
    return ops::promoted(left.dtype, right.dtype, call.rules().typing);
}

Result<Value> runMatMul(Call& call) {
    const Tensor left = TRY(call.dense("x"));
    const Tensor right = TRY(call.dense("b"));
    const int needed = call.name() == "mm" ? 2 : call.name() == "bmm" ? 3 : 0;
    if (left.rank() == 0 || right.rank() == 0 || (needed > 0 && (left.rank() != needed || right.rank() != needed))) {
        return fail(FailureKind::InvalidArgument, "{} takes tensors with {} axes, not the shapes {} and {}.",
                    call.name(), needed > 0 ? std::to_string(needed) : "1 or more", tupleText(left.shape()),
                    tupleText(right.shape()));
    }
    if (call.library() == Dialect::Torch && left.dtype == DType::Bool)
        return fail(FailureKind::InvalidArgument, "PyTorch multiplies no matrices of bools. Cast them first.");
    const int leftInner = left.rank() - 1;
    const int rightInner = std::max(right.rank() - 2, 0);
    if (left.shape()[leftInner] != right.shape()[rightInner])
        return axesDisagree(left.shape(), leftInner, right.shape(), rightInner);

    // The batch axes line up at their ends, and broadcast.
    const int batch = std::max({left.rank(), right.rank(), 2}) - 2;
    std::vector<ProductLoop> loops;
    std::array<Layout, 2> batches;
    for (int loop = 0; loop < batch; ++loop) {
        const int a = std::max(loop - batch + left.rank() - 2, Port::kNoAxis);
        const int b = std::max(loop - batch + right.rank() - 2, Port::kNoAxis);
        const std::array extents{a < 0 ? 1 : left.shape()[a], b < 0 ? 1 : right.shape()[b]};
        if (extents[0] != extents[1] && extents[0] != 1 && extents[1] != 1)
            return axesDisagree(left.shape(), a, right.shape(), b);
        loops.push_back({extents[0] == 1 ? extents[1] : extents[0], {a}, {b}, {loop}});
        for (const int side : {0, 1}) {
            batches[side].shape.push_back(extents[side]);
            batches[side].strides.push_back(extents[side] == 1 ? 0
                                            : side == 0        ? left.layout.strides[a]
                                                               : right.layout.strides[b]);
        }
    }
    const auto next = [&] { return static_cast<int>(loops.size()); };
    if (left.rank() > 1) loops.push_back({left.shape()[leftInner - 1], {leftInner - 1}, {}, {next()}});
    if (right.rank() > 1) loops.push_back({right.shape().back(), {}, {rightInner + 1}, {next()}});
    Shape shape(loops.size());
    std::ranges::transform(loops, shape.begin(), &ProductLoop::extent);
    loops.push_back({left.shape()[leftInner], {leftInner}, {rightInner}});

    // NumPy keeps the order of the batch axes in memory.
    const Dialect layout = call.rules().layout;
    Permutation order = orderOfResult(layout == Dialect::NumPy ? layout : Dialect::Stridescope, batches);
    while (order.size() < shape.size()) order.push_back(static_cast<int>(order.size()));
    return valueOf(ops::product(left, right, loops, shape, TRY(productType(call, left, right)), order));
}

/// The product of two operands in which no letter repeats: the output's loops, then the contracted ones.
Result<Value> contractPair(Call& call, const EinsumEquation& equation) {
    const Tensor left = TRY(call.tensor("item0"));
    const Tensor right = TRY(call.tensor("item1"));
    std::string letters = equation.output;
    for (const char letter : equation.inputs[0] + equation.inputs[1]) {
        if (letters.find(letter) == std::string::npos) letters += letter;
    }
    std::vector<ProductLoop> loops;
    Shape shape;
    for (const char letter : letters) {
        const auto in = [letter](const std::string& term) {
            return ProductLoop::Move{static_cast<int>(term.find(letter))};
        };
        loops.push_back(
            {equation.extents.at(letter), in(equation.inputs[0]), in(equation.inputs[1]), in(equation.output)});
        if (shape.size() < equation.output.size()) shape.push_back(loops.back().extent);
    }
    TRY(call.set("equation", {equation.text()}));
    if (call.name() == "einsum" && !call.isPart()) noteFreeStrides(call);
    const bool contracts = letters.size() > shape.size();
    const DType dtype =
        contracts ? TRY(productType(call, left, right)) : ops::promoted(left.dtype, right.dtype, call.rules().typing);
    // PyTorch first sums an axis that only one operand has, which widens integers.
    const bool sumsFirst = std::any_of(letters.begin() + std::ssize(shape), letters.end(), [&](char letter) {
        const auto extentIn = [letter](const Tensor& operand, const std::string& term) {
            return term.find(letter) == std::string::npos ? 1 : operand.shape()[term.find(letter)];
        };
        return extentIn(left, equation.inputs[0]) != extentIn(right, equation.inputs[1]);
    });
    const bool widens = sumsFirst && call.rules().typing == Dialect::Torch && !isFloat(dtype) && !isComplex(dtype);
    return valueOf(ops::product(left, right, loops, shape, widens ? DType::Int64 : dtype));
}

/// Takes the diagonal for each letter that an operand repeats, and returns the formula of that view.
std::string withoutRepeats(std::string operand, std::string& letters) {
    for (std::size_t first = 0; first < letters.size();) {
        const char letter = letters[first];
        const std::size_t second = letters.find(letter, first + 1);
        if (second == std::string::npos) {
            ++first;
            continue;
        }
        operand += fmt::format(".diagonal(0, {}, {})", first, second);
        letters.erase(second, 1).erase(first, 1) += letter;
    }
    return operand;
}

/// The formula of an einsum of one operand: a sum, and then a permutation.
std::string summedAndPermuted(std::string operand, std::string letters, const std::string& output, bool keepsDtype) {
    std::vector<Index> axes;
    for (Index axis = 0; axis < std::ssize(letters); ++axis) {
        if (output.find(letters[axis]) == std::string::npos) axes.push_back(axis);
    }
    if (!axes.empty()) operand += fmt::format(".sum({}{})", tupleText(axes), keepsDtype ? ", dtype=item0.dtype" : "");
    std::erase_if(letters, [&](char letter) { return output.find(letter) == std::string::npos; });
    axes.clear();
    for (const char letter : output) axes.push_back(static_cast<Index>(letters.find(letter)));
    return letters == output ? operand : fmt::format("{}.permute({})", operand, tupleText(axes));
}

Result<Value> runEinsum(Call& call) {
    const std::string text = TRY(call.string("equation"));
    const std::span<const Value> given = call.value("operands").itemsOrSelf();
    const bool isOneList = given.size() == 1 && given.front().as<Sequence>() != nullptr &&
                           !given.front().itemsOrSelf().empty() &&
                           given.front().itemsOrSelf().front().as<Tensor>() != nullptr;
    if (isOneList && call.reading() == Dialect::Torch) TRY(call.replace("operands", "operands[0]"));
    std::vector<Shape> shapes;
    for (const Tensor& operand : TRY(call.inputs("operands"))) shapes.push_back(operand.shape());
    TRY(checkLimit("operands", std::ssize(shapes), limits::kRank));
    EinsumEquation equation = TRY(parseEinsum(text, shapes));

    std::vector<std::string> operands(shapes.size());
    for (std::size_t k = 0; k < shapes.size(); ++k) operands[k] = withoutRepeats(Call::itemRole(k), equation.inputs[k]);
    if (operands == std::vector<std::string>{"item0", "item1"}) return contractPair(call, equation);
    if (operands.size() == 1)
        return call.expand(summedAndPermuted(operands.front(), equation.inputs.front(), equation.output,
                                             call.reading() != Dialect::Torch));

    // Several operands are contracted from left to right. Each product keeps the letters that are still needed.
    std::string formula = operands.front();
    std::string letters = equation.inputs.front();
    for (std::size_t k = 1; k < operands.size(); ++k) {
        const std::string later =
            fmt::format("{}{}", fmt::join(std::span(equation.inputs).subspan(k + 1), ""), equation.output);
        std::string kept;
        for (const char letter : letters + equation.inputs[k]) {
            if (later.find(letter) != std::string::npos && kept.find(letter) == std::string::npos) kept += letter;
        }
        if (k + 1 == operands.size()) kept = equation.output;
        formula =
            fmt::format(R"(np.einsum("{},{}->{}", {}, {}))", letters, equation.inputs[k], kept, formula, operands[k]);
        letters = kept;
    }
    noteFreeStrides(call);
    return call.expand(formula);
}

/// Contracts these axes of x with those of b. The other axes of x come first.
Result<Value> contractAxes(Call& call, const std::vector<Index>& leftAxes, const std::vector<Index>& rightAxes) {
    const Shape left = TRY(call.input("x")).shape();
    const Shape right = TRY(call.input("b")).shape();
    if (leftAxes.size() != rightAxes.size())
        return fail(FailureKind::AxesLengthMismatch, "{} and {} must list as many axes.", tupleText(leftAxes),
                    tupleText(rightAxes));
    TRY(ops::markedAxes(leftAxes, std::ssize(left)));
    TRY(ops::markedAxes(rightAxes, std::ssize(right)));
    constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    TRY(checkLimit("axes", std::ssize(left) + std::ssize(right), std::ssize(kLetters)));
    const std::string leftLetters(kLetters.substr(0, left.size()));
    std::string rightLetters(kLetters.substr(left.size(), right.size()));
    for (std::size_t k = 0; k < leftAxes.size(); ++k) {
        const int a = *checkedAxis(leftAxes[k], std::ssize(left));
        const int b = *checkedAxis(rightAxes[k], std::ssize(right));
        if (left[a] != right[b]) return axesDisagree(left, a, right, b);
        rightLetters[b] = leftLetters[a];
    }
    return call.expand(fmt::format(R"(np.einsum("{},{}", x, b))", leftLetters, rightLetters));
}

Result<Value> runTensorDot(Call& call) {
    if (const std::span<const Value> pair = call.value("axes").itemsOrSelf(); pair.size() == 2) {
        TRY(call.set("second", pair.back()));
        TRY(call.replace("first", "axes[0]"));
        const std::vector<Index> first = TRY(call.integers("first"));
        return contractAxes(call, first, TRY(call.integers("second")));
    }
    const Index count = TRY(call.integer("axes"));
    if (count < 0 || count > limits::kRank)
        return call.at("axes", fail(FailureKind::InvalidArgument, "It cannot contract {} axes.", count));
    std::array<std::vector<Index>, 2> axes;
    for (Index k = 0; k < count; ++k) {
        axes[0].push_back(k - count);
        axes[1].push_back(k);
    }
    return contractAxes(call, axes[0], axes[1]);
}

Result<Value> runDot(Call& call) {
    const int left = TRY(call.input("x")).rank();
    const int right = TRY(call.input("b")).rank();
    if (call.name() == "dot" && call.reading() == Dialect::Torch && (left != 1 || right != 1))
        return fail(FailureKind::InvalidArgument, "PyTorch's dot takes two vectors. For matrices, use @.");
    if (left == 0 || right == 0) {
        if (call.reading() == Dialect::NumPy) {
            call.rules().layout = Dialect::Stridescope;
            noteFreeStrides(call);
        }
        return call.expand("x * b");
    }
    if (call.name() == "dot" && left <= 2 && right <= 2) return call.expand("x @ b");
    return contractAxes(call, {-1}, {call.name() == "dot" && right > 1 ? -2 : -1});
}

/// Emits a product of operands that have its dtype. PyTorch multiplies no bools and no wide unsigned integers.
Emitter multiplying(const Emitter& emitter) {
    return [emitter](Site& site) -> std::optional<Term> {
        const DType result = site.result().dtype;
        const bool widens = site.writer.isTorch() ? result == DType::Bool || python::isWideUnsigned(result)
                                                  : python::isNarrowFloat(result);
        for (const std::size_t k : {0, 1})
            site.operand(k) = site.writer.asTensor(site.tensorOperand(k), !widens           ? result
                                                                          : isFloat(result) ? DType::Float32
                                                                                            : DType::Int64);
        const Term product = *emitter.termAt(site);
        return widens ? site.writer.cast(product, result) : product;
    };
}

}  // namespace

std::vector<Function> productFunctions() {
    using enum FunctionGroup;
    Function matmul(Product,
                    "np.matmul(x1, x2, out=None); torch.matmul|torch.mm|torch.bmm|torch.mv(input, other, *, out=None)",
                    "The product of matrices or vectors. The axes before the last two are batches, and broadcast.",
                    "r = arange(6).reshape(2, 3) @ arange(6).reshape(3, 2)", runMatMul,
                    multiplying([](Site& site) { return python::infixTerm(site.operand(0), "@", site.operand(1)); }));
    matmul.sign = "@";
    return {
        matmul,
        Function(
            Product,
            "np.einsum(subscripts:equation, *operands, out=None, optimize=False); torch.einsum(equation, *operands)",
            "Sums products over the letters that the output lacks.",
            R"(r = einsum("ij,kj->ik", arange(6).reshape(2, 3), ones(2, 3, dtype=int64)))", runEinsum,
            multiplying("xp.einsum({equation}, {item0}, {item1})")),
        Function(Product, "np.dot|ndarray.dot(a, b, out=None); np.inner|torch.inner|torch.dot(input, other)",
                 "The sum of products along the last axis of a.", "r = dot(arange(3), arange(3))", runDot),
        with(&Function::givesScalars, false,
             Function(Product, "np.tensordot(a, b, axes=2); torch.tensordot(a, b, dims:axes=2)",
                      "The sum of products along these axes, or along so many.",
                      "r = tensordot(ones(2, 3, 4), ones(3, 4))", runTensorDot)),
        formula(Product, "np.outer(a, b, out=None); torch.outer(input, vec2)",
                "The product of each cell of a with each cell of b.", "r = outer(arange(3), arange(4))",
                "reshape(x, (x.size, 1)) * reshape(b, (1, np.size(b)))"),
        formula(Product, "F.linear(input, weight, bias=None)", "x @ weight.T + bias.",
                "r = linear(ones(2, 3), ones(4, 3), ones(4))",
                "product = x @ weight.T; product if bias is None else product + bias"),
    };
}

}  // namespace stridescope::table
