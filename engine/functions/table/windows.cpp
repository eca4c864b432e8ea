#include "engine/core/text.h"
#include "engine/functions/table/table.h"
#include "engine/ops/node.h"
#include "engine/ops/product.h"
#include "engine/ops/views.h"
#include "engine/traversal/broadcast.h"
#include "engine/traversal/result_order.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace stridescope::table {

namespace {

/// How a window slides along one axis.
struct Slide {
    Index size = 1;
    Index stride = 1;
    Index dilation = 1;
    /// The padding.
    Index before = 0;
    Index after = 0;
    Index positions = 0;

    Index reach() const { return (size - 1) * dilation + 1; }
};

/// Reads one number for each of the axes, or one for all.
Result<std::vector<Index>> perAxis(Call& call, std::string_view role, std::size_t axes, Index lowest) {
    std::vector<Index> numbers = call.isNone(role) ? std::vector{lowest} : TRY(call.integers(role));
    if (numbers.size() == 1) numbers.resize(axes, numbers.front());
    constexpr Index kLargest = Index{1} << 30;
    if (numbers.size() == axes && std::ranges::min(numbers) >= lowest && std::ranges::max(numbers) <= kLargest)
        return numbers;
    return call.at(
        role, fail(FailureKind::InvalidArgument, "It takes one number from {} to 2^30, or one for each of {}, not {}.",
                   lowest, countText(static_cast<Index>(axes), "axis", "axes"), call.value(role).text()));
}

/// Works out the slides along the last axes of x, which has a channel axis before them and may have a batch axis.
Result<std::vector<Slide>> slidesOf(Call& call, const Tensor& x, const Shape& window) {
    const std::size_t axes = window.size();
    if (x.shape().size() != axes + 1 && x.shape().size() != axes + 2)
        return call.at("x", fail(FailureKind::InvalidShape, "{} takes {} or {} axes, not the shape {}.", call.name(),
                                 axes + 1, axes + 2, tupleText(x.shape())));
    const bool isNamed = call.value("padding").as<std::string>() != nullptr;
    const bool keepsExtents = isNamed && TRY(call.choice("padding", {"valid", "same"})) == 1;
    const std::vector<Index> padding = isNamed ? std::vector<Index>(axes) : TRY(perAxis(call, "padding", axes, 0));
    const std::vector<Index> strides = call.isNone("strides") || call.value("strides").itemsOrSelf().empty()
                                           ? window
                                           : TRY(perAxis(call, "strides", axes, 1));
    const std::vector<Index> dilation = TRY(perAxis(call, "dilation", axes, 1));
    const bool roundsUp = TRY(call.flag("ceil_mode"));

    std::vector<Slide> slides;
    for (std::size_t k = 0; k < axes; ++k) {
        Slide& slide = slides.emplace_back(Slide{window[k], strides[k], dilation[k], padding[k], padding[k]});
        const Index extent = std::min(x.shape()[x.shape().size() - axes + k], kLargestIndex / 2);
        if (keepsExtents && slide.stride > 1)
            return fail(FailureKind::InvalidArgument, R"(padding="same" needs a stride of 1.)");
        if (keepsExtents) slide.after = slide.reach() - 1 - (slide.before = (slide.reach() - 1) / 2);
        const Index room =
            slide.size < 1 || slide.size > kLargestIndex / 2 / slide.dilation
                ? -1
                : extent + slide.before + slide.after - slide.reach() + (roundsUp ? slide.stride - 1 : 0);
        if (room < 0)
            return fail(FailureKind::InvalidShape, "A window of {} does not fit the shape {} with its padding.",
                        tupleText(window), tupleText(x.shape()));
        slide.positions = room / slide.stride + 1;
        // No window starts in the padding at the end.
        if (roundsUp && (slide.positions - 1) * slide.stride >= extent + slide.before) --slide.positions;
    }
    return slides;
}

/// The formula of an operand with the padding of these slides.
std::string padded(std::string_view operand, const std::vector<Slide>& slides, std::string_view value) {
    std::vector<Index> widths;
    for (const Slide& slide : slides) widths.insert(widths.begin(), {slide.before, slide.after});
    return std::ranges::max(widths) == 0 ? std::string(operand)
                                         : fmt::format("F.pad({}, {}, value={})", operand, tupleText(widths), value);
}

/// The formula of a view with an axis for the positions of each slide, and then one for the cells of each.
std::string windowsOf(std::string operand, const std::vector<Slide>& slides) {
    std::string dilated;
    for (const Slide& slide : slides) {
        operand += fmt::format(".unfold({}, {}, {})", -std::ssize(slides), slide.reach(), slide.stride);
        dilated += fmt::format(", ::{}", slide.dilation);
    }
    return std::ranges::all_of(slides, [](const Slide& slide) { return slide.dilation == 1; })
               ? operand
               : fmt::format("{}[...{}]", operand, dilated);
}

/// PyTorch gives the result of an image in `channels_last` that format too.
Result<Value> expandKeepingChannels(Call& call, const Tensor& x, const std::string& text,
                                    const Call::Names& names = {}) {
    // It averages a sequence as an image of one row.
    const bool isRow = call.name() == "avg_pool1d" && x.rank() == 3;
    // Of volumes, only the largest cells keep the format.
    const bool isVolume = call.name().ends_with("3d");
    const bool isLast = isRow ? looksChannelsLast(TRY(ops::unsqueeze(x, {2})).layout)
                              : x.rank() == (isVolume ? 5 : 4) && looksChannelsLast(x.layout);
    const bool keeps = isLast && call.name() != "avg_pool3d" && call.rules().layout == Dialect::Torch;
    call.rules().layout = Dialect::Stridescope;
    const std::string_view reordering = isRow      ? "mT.contiguous().mT"
                                        : isVolume ? "contiguous(memory_format=torch.channels_last_3d)"
                                                   : "contiguous(memory_format=torch.channels_last)";
    return call.expand(keeps ? fmt::format("result = {}; result.{}", text, reordering) : text, names);
}

Result<Value> convolve(Call& call, const std::vector<Slide>& slides, Index groups) {
    const Tensor x = TRY(call.tensor("x"));
    const Tensor weight = TRY(call.tensor("weight"));
    const int channel = x.rank() - static_cast<int>(slides.size()) - 1;
    const Index outputs = weight.shape()[0] / groups;
    const Index inputs = weight.shape()[1];
    std::vector<ops::ProductLoop> loops;
    Shape shape(x.shape().begin(), x.shape().begin() + channel);
    if (channel == 1) loops.push_back({shape.front(), {0}, {}, {0}});
    if (groups > 1) loops.push_back({groups, {channel, inputs}, {0, outputs}, {channel, outputs}});
    loops.push_back({outputs, {}, {0}, {channel}});
    shape.push_back(weight.shape()[0]);
    for (const Slide& slide : slides) {
        const int axis = static_cast<int>(shape.size());
        loops.push_back({shape.emplace_back(slide.positions), {axis, slide.stride}, {}, {axis}});
    }
    loops.push_back({inputs, {channel}, {1}});
    for (int k = 0; k < std::ssize(slides); ++k)
        loops.push_back({slides[k].size, {channel + 1 + k, slides[k].dilation}, {2 + k}});
    noteFreeStrides(call);
    return valueOf(ops::product(x, weight, loops, shape, x.dtype));
}

Result<Value> runConvolution(Call& call) {
    const Tensor x = TRY(call.input("x"));
    const Tensor weight = TRY(call.input("weight"));
    const int axes = call.name()[4] - '0';
    if (weight.rank() != axes + 2)
        return call.at("weight", fail(FailureKind::InvalidShape, "The weight of {} has {} axes, not the shape {}.",
                                      call.name(), axes + 2, tupleText(weight.shape())));
    if (x.dtype != weight.dtype)
        return fail(FailureKind::TypeMismatch, "The input is {} and the weight is {}. Cast one of them.",
                    nameOf(x.dtype), nameOf(weight.dtype));
    const std::vector<Slide> slides = TRY(slidesOf(call, x, {weight.shape().begin() + 2, weight.shape().end()}));
    const Index groups = TRY(call.integer("groups"));
    if (groups < 1 || weight.shape()[0] % groups != 0)
        return call.at("groups", fail(FailureKind::InvalidArgument, "{} do not go into {} groups.",
                                      countText(weight.shape()[0], "output channel"), groups));
    if (const int channel = x.rank() - axes - 1; x.shape()[channel] != saturatedProduct(weight.shape()[1], groups))
        return axesDisagree(x.shape(), channel, weight.shape(), 1);

    if (weight.shape()[1] == 0) return fail(FailureKind::InvalidShape, "A convolution needs an input channel.");

    const std::string input = padded("x", slides, "0");
    if (input == "x" && call.isNone("bias")) return convolve(call, slides, groups);
    call.rules().layout = Dialect::Stridescope;
    const std::string product = fmt::format("F.{}({}, weight, None, strides, 0, dilation, groups)", call.name(), input);
    return call.expand(
        call.isNone("bias")
            ? product
            : fmt::format("product = {}; product + bias.reshape((weight.shape[0],) + (1,) * {})", product, axes));
}

Result<Value> runPooling(Call& call) {
    const Tensor x = TRY(call.input("x"));
    const std::size_t axes = call.name()[8] - '0';
    const std::vector<Slide> asked = TRY(slidesOf(call, x, TRY(perAxis(call, "kernel_size", axes, 1))));
    if (TRY(call.flag("return_indices")))
        return call.at("return_indices",
                       fail(FailureKind::InvalidArgument, "The indices of a pooling are not offered."));

    // With `ceil_mode`, the last window may reach past the padding.
    std::vector<Slide> whole = asked;
    std::vector<Slide> beyond = asked;
    Shape counted;
    std::vector<Index> cells;
    Index window = 1;
    const bool countsPadding = TRY(call.flag("count_include_pad"));
    for (std::size_t k = 0; k < axes; ++k) {
        const Index extent = x.shape()[x.shape().size() - axes + k];
        if (asked[k].before > asked[k].reach() / 2)
            return call.at("padding", fail(FailureKind::InvalidArgument, "The padding can be at most half a window."));
        whole[k].after = std::max(
            (asked[k].positions - 1) * asked[k].stride + asked[k].reach() - extent - asked[k].before, asked[k].after);
        beyond[k] = countsPadding ? Slide{.after = whole[k].after - asked[k].after} : whole[k];
        cells.push_back(static_cast<Index>(k) - std::ssize(asked));
        window = saturatedProduct(window, asked[k].size);
        counted.push_back(extent + (countsPadding ? 2 * asked[k].before : 0));
    }
    const Call::Names names{{"cells", Value::tupleOf(cells)}, {"counted", Value::tupleOf(counted)}};
    if (call.name().starts_with("max"))
        return expandKeepingChannels(
            call, x,
            windowsOf(padded("x", whole, isFloat(x.dtype) ? "-inf" : "np.iinfo(x.dtype).min"), whole) + ".amax(cells)",
            names);

    const std::string ones = padded("ones(counted, x.dtype)", beyond, "0");
    const std::string divisor = !call.isNone("divisor_override") ? "divisor_override"
                                : ones.starts_with("ones")       ? std::to_string(window)
                                                                 : windowsOf(ones, whole) + ".sum(cells)";
    return expandKeepingChannels(
        call, x,
        fmt::format(R"(torch.div({}.sum(cells), {}{}))", windowsOf(padded("x", whole, "0"), whole), divisor,
                    isFloat(x.dtype) ? "" : R"(, rounding_mode="trunc")"),
        names);
}

Result<Value> runImageToColumns(Call& call) {
    const Tensor x = TRY(call.input("x"));
    const std::vector<Slide> slides = TRY(slidesOf(call, x, TRY(perAxis(call, "kernel_size", 2, 1))));
    Shape shape(x.shape().begin(), x.shape().end() - 2);
    shape.back() = saturatedProduct(shape.back(), slides[0].size * slides[1].size);
    shape.push_back(saturatedProduct(slides[0].positions, slides[1].positions));
    return call.expand(fmt::format(R"(windows = {}; windows.movedim((-2, -1), (-4, -3)).copy("C").reshape({}))",
                                   windowsOf(padded("x", slides, "0"), slides), tupleText(shape)));
}

Result<Value> runPixelShuffle(Call& call) {
    const Tensor x = TRY(call.input("x"));
    // PyTorch leaves it in its shape.
    if (call.name() == "pixel_unshuffle" && x.count() == 0) return call.expand("clone(x)");
    const std::string_view pattern = call.name() == "pixel_shuffle" ? "... (c i j) h w -> ... c (h i) (w j)"
                                                                    : "... c (h i) (w j) -> ... (c i j) h w";
    return expandKeepingChannels(call, x,
                                 fmt::format(R"(einops.rearrange(x, "{}", i=factor, j=factor).copy("C"))", pattern));
}

Result<Value> runAttention(Call& call) {
    for (const std::string_view role : {"x", "key", "value"}) {
        const Tensor operand = TRY(call.input(role));
        if (operand.rank() < 2 || !isFloat(operand.dtype))
            return call.at(role, fail(FailureKind::InvalidArgument,
                                      "Attention takes floats with 2 axes or more, not {}.", call.value(role).text()));
    }
    if (!TRY(call.number("dropout_p")).isZero())
        return call.at("dropout_p", fail(FailureKind::InvalidArgument, "Dropout is not offered."));
    std::string text = "keys = astype(key, x.dtype); ";
    if (TRY(call.flag("enable_gqa")))
        text =
            "keys = astype(key, x.dtype).repeat_interleave(x.shape[-3] // key.shape[-3], -3); value = "
            "value.repeat_interleave(x.shape[-3] // value.shape[-3], -3); ";
    text += "scores = x @ keys.mT * (x.shape[-1] ** -0.5 if scale is None else scale); ";
    if (TRY(call.flag("is_causal")))
        text += "scores = select(torch.tril(ones(scores.shape[-2:], bool)), scores, -inf); ";
    if (call.isNone("attn_mask")) {
        text += "weights = softmax(scores, -1); ";
    } else {
        // A row that is all masked gets the weights 0, where a softmax alone gives NaN.
        text += fmt::format("masked = {}; weights = select(all(masked == -inf, -1, True), 0, softmax(masked, -1)); ",
                            TRY(call.input("attn_mask")).dtype == DType::Bool ? "select(attn_mask, scores, -inf)"
                                                                              : "scores + attn_mask");
    }
    noteFreeStrides(call);
    call.rules().layout = Dialect::Stridescope;
    return expandWide(call, text + "weights @ astype(value, x.dtype)");
}

/// NumPy has no convolution of this kind, so it is an einsum over a view of the windows.
Term emitNumPyConvolution(Site& site) {
    site.writer.require("from numpy.lib.stride_tricks import as_strided");
    const LoopNest& nest = site.result().node->nest();
    std::array<std::string, 3> letters;
    std::array<std::string, 2> views;
    for (const std::size_t k : {0, 1}) {
        const Port& port = nest.reads[k];
        const Strides rowMajor = Layout::rowMajor(port.ownShape).strides;
        Layout view;
        for (std::size_t loop = 0; loop < nest.extents.size(); ++loop) {
            if (k == 0 && nest.write.ownAxes[loop] != Port::kNoAxis) letters[2] += static_cast<char>('a' + loop);
            if (port.ownAxes[loop] == Port::kNoAxis) continue;
            letters[k] += static_cast<char>('a' + loop);
            view.shape.push_back(nest.extents[loop]);
            view.strides.push_back(rowMajor[port.ownAxes[loop]] * port.ownSteps[loop] * 8);
        }
        const Term wide = site.writer.call("ascontiguousarray", fmt::format("{}, np.{}64", site.operand(k).text,
                                                                            isFloat(port.dtype) ? "float" : "int"));
        views[k] = fmt::format("as_strided({}, {}, {})", wide.text, tupleText(view.shape), tupleText(view.strides));
    }
    const Term sums = site.writer.call(
        "einsum", fmt::format(R"("{},{}->{}", {}, {})", letters[0], letters[1], letters[2], views[0], views[1]));
    return site.writer.cast(sums.method("reshape", tupleText(site.result().shape())), site.result().dtype);
}

}  // namespace

std::vector<Function> windowFunctions() {
    using enum FunctionGroup;
    return {
        Function(Product,
                 "F.conv2d|F.conv1d|F.conv3d|torch.conv2d|torch.conv1d|torch.conv3d(input, weight, bias=None, "
                 "stride=1, padding=0, dilation=1, groups=1)",
                 "The sum of products of each window with each filter.",
                 "r = conv2d(arange(16.0).reshape(1, 1, 4, 4), ones(1, 1, 3, 3))", runConvolution,
                 {emitNumPyConvolution, python::emitValues}),
        Function(Reduction,
                 "F.max_pool2d|F.max_pool1d|F.max_pool3d(input, kernel_size, stride=None, padding=0, dilation=1, "
                 "ceil_mode=False, "
                 "return_indices=False)",
                 "The largest cell of each window.", "r = max_pool2d(arange(16.0).reshape(1, 4, 4), 2)", runPooling),
        Function(Reduction,
                 "F.avg_pool2d|F.avg_pool1d|F.avg_pool3d(input, kernel_size, stride=None, padding=0, ceil_mode=False, "
                 "count_include_pad=True, divisor_override=None)",
                 "The mean of each window.", "r = avg_pool2d(arange(16.0).reshape(1, 4, 4), 2)", runPooling),
        Function(Assemble, "F.unfold(input, kernel_size, dilation=1, padding=0, stride=1)",
                 "Copies each window of an image into a column: im2col.",
                 "r = F.unfold(arange(9.0).reshape(1, 1, 3, 3), 2)", runImageToColumns),
        Function(Assemble,
                 "F.pixel_shuffle|torch.pixel_shuffle(input, upscale_factor:factor); "
                 "F.pixel_unshuffle|torch.pixel_unshuffle(input, downscale_factor)",
                 "Moves cells from the channels into the image, or back.",
                 "r = pixel_shuffle(arange(16).reshape(4, 2, 2), 2)", runPixelShuffle),
        Function(Product,
                 "F.scaled_dot_product_attention(query:x, key, value, attn_mask=None, dropout_p=0.0, is_causal=False, "
                 "*, scale=None, enable_gqa=False)",
                 "softmax(query @ key.mT / sqrt(d)) @ value, with a mask.",
                 "q = linspace(0, 1, 6).reshape(1, 3, 2)\nr = scaled_dot_product_attention(q, q, q, is_causal=True)",
                 runAttention),
    };
}

}  // namespace stridescope::table
