#include "app/cli/diff_sides.h"

#include <algorithm>

#include "app/cli/output.h"
#include "engine/core/integers.h"
#include "engine/core/text.h"
#include "engine/io/raw_file.h"

namespace stridescope::cli {
namespace {

/// Opens FILE or FILE:member. Either may hold colons, so the longest prefix that exists is the file.
Result<TensorSet> tensorsNamedBy(const std::string& argument, int workers) {
    std::size_t end = argument.size();
    std::error_code ignored;
    while (end != std::string::npos && end > 0 && !std::filesystem::exists(argument.substr(0, end), ignored))
        end = argument.rfind(':', end - 1);
    if (end == 0 || end >= argument.size()) return TensorSet::of(TRY(io::TensorFile::open(argument)), workers);

    const std::string path = argument.substr(0, end);
    const std::string name = argument.substr(end + 1);
    const io::TensorFilePtr file = TRY(io::TensorFile::open(path));
    const std::optional<std::size_t> member = file->find(name);
    if (!member) {
        return fail(FailureKind::FileError, "{} has no tensor named {}.{}", path, quotedText(name),
                    suggestionText(name, TensorSet::of(file, workers).names));
    }
    RunControl control;
    return TensorSet::of(name, TRY(file->load(*member, workers, control)));
}

/// Parses "2,3", "2x3" or "(2, -1)".
Result<Shape> shapeInFlag(std::string_view text) {
    if (const auto shape = integersIn(text, "()[], x")) return *shape;
    return fail(FailureKind::InvalidArgument, "--shape takes extents such as 2,3, not {}.", quotedText(text));
}

/// The tensor that a raw file stands against: the only one of the other side, or the one that has the file's name.
Result<Tensor> counterpartOf(const std::filesystem::path& raw, TensorSet& other) {
    const auto named = std::ranges::find(other.names, raw.stem().string());
    if (named == other.names.end() && other.names.size() != 1) {
        return fail(FailureKind::InvalidArgument,
                    "{} is a raw file, which holds one tensor. Choose one of the other side with FILE:member.",
                    raw.string());
    }
    const std::size_t position = named == other.names.end() ? 0 : named - other.names.begin();
    RunControl control;
    Tensor tensor = TRY(other.load(position, control));
    other = TensorSet::of(other.names[position], tensor);
    return tensor;
}

/// Takes the counterpart's shape if the file has just that size. A file of another size is read as one row, so that
/// padding or a missing end is found and not cut off.
Result<Shape> shapeOfRaw(const std::filesystem::path& path, const io::RawFormat& format, const Tensor& counterpart,
                         bool isDTypeGiven) {
    std::error_code ignored;
    const Index bytes = static_cast<Index>(std::filesystem::file_size(path, ignored)) - format.offset;
    const Index cells = counterpart.count();
    if (bytes == saturatedProduct(cells, sizeOf(format.dtype))) return counterpart.shape();
    const bool fitsOtherDType = std::ranges::any_of(
        kDTypes, [&](const DTypeTraits& traits) { return bytes == saturatedProduct(cells, traits.size); });
    if (fitsOtherDType && !isDTypeGiven) {
        return fail(FailureKind::FileError, "{} has {} for each of the other side's {}, so it is not {}. Give --dtype.",
                    path.string(), countText(bytes / cells, "byte"), countText(cells, "cell"), nameOf(format.dtype));
    }
    printMessage(fmt::format("{} does not have the size of {} {}, so it is read as one row. Give --shape for another.",
                             path.string(), nameOf(format.dtype), tupleText(counterpart.shape())));
    return Shape{-1};
}

/// `other` is null if it is raw too. Otherwise it is narrowed to the tensor that the file stands against.
Result<TensorSet> openRawSide(const std::filesystem::path& path, const RawFlags& flags, TensorSet* other, int workers) {
    io::RawFormat format{.offset = flags.offset.value_or(0)};
    std::optional<Tensor> counterpart;
    if (other != nullptr) counterpart = TRY(counterpartOf(path, *other));
    if (const std::optional<DType> named = dtypeNamed(flags.dtype)) {
        format.dtype = *named;
    } else if (!flags.dtype.empty()) {
        return fail(FailureKind::InvalidArgument, "--dtype takes a dtype such as float16, not {}.",
                    quotedText(flags.dtype));
    } else if (counterpart) {
        format.dtype = counterpart->dtype;
    } else {
        return fail(FailureKind::InvalidArgument, "Neither file is in a known format. If they are raw, give --dtype.");
    }
    if (!flags.shape.empty()) {
        format.shape = TRY(shapeInFlag(flags.shape));
    } else if (counterpart) {
        format.shape = TRY(shapeOfRaw(path, format, *counterpart, !flags.dtype.empty()));
    }
    return TensorSet::of(TRY(io::openRaw(path, format)), workers);
}

}  // namespace

Result<std::array<TensorSet, 2>> openSides(const std::array<std::string, 2>& arguments, const RawFlags& flags,
                                           int workers) {
    const std::array isRaw{io::mayBeRaw(arguments[0]), io::mayBeRaw(arguments[1])};
    std::array<TensorSet, 2> sides;
    for (const int side : {0, 1}) {
        if (!isRaw[side]) sides[side] = TRY(tensorsNamedBy(arguments[side], workers));
    }
    if (!isRaw[0] && !isRaw[1] && (!flags.dtype.empty() || !flags.shape.empty() || flags.offset))
        return fail(FailureKind::InvalidArgument,
                    "--dtype, --shape and --offset are for a raw file, and neither side is one.");
    for (const int side : {0, 1}) {
        TensorSet* other = isRaw[1 - side] ? nullptr : &sides[1 - side];
        if (isRaw[side]) sides[side] = TRY(openRawSide(arguments[side], flags, other, workers));
    }
    return sides;
}

}  // namespace stridescope::cli
