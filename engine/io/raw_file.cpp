#include "engine/io/raw_file.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "engine/core/text.h"
#include "engine/io/file_formats.h"
#include "engine/io/file_tree.h"
#include "engine/io/packed_array.h"
#include "engine/io/readers.h"

namespace stridescope::io {
namespace {

/// The longest run of neighbouring numbers in the hint whose product is the count.
std::optional<Shape> shapeInHint(std::string_view hint, Index count) {
    Shape numbers;
    for (std::size_t at = 0; (at = hint.find_first_of("0123456789", at)) != std::string_view::npos;) {
        at = std::from_chars(hint.data() + at, hint.data() + hint.size(), numbers.emplace_back()).ptr - hint.data();
    }
    Shape longest;
    for (auto first = numbers.begin(); first != numbers.end(); ++first) {
        Index product = 1;
        for (auto last = first; last != numbers.end(); ++last) {
            product = saturatedProduct(product, *last);
            if (product == count && last - first >= std::ssize(longest)) longest.assign(first, last + 1);
        }
    }
    return longest.size() > 1 ? std::optional(longest) : std::nullopt;
}

/// Scores a shape, lower for what people choose: sides of similar length that are multiples of a high power of two.
double oddnessOf(Index rows, Index columns) {
    const auto roundness = [](Index extent) {
        return std::min(std::countr_zero(static_cast<std::uint64_t>(extent)), 6);
    };
    const double aspect = std::abs(std::log2(static_cast<double>(rows) / static_cast<double>(columns)));
    return aspect - (roundness(rows) + roundness(columns)) / 4.0 - (rows == columns ? 3 : 0) +
           (rows > columns ? 0.1 : 0);
}

}  // namespace

bool mayBeRaw(const std::filesystem::path& path) {
    const Result<BufferPtr> content = contentOf(path);
    return content && isInUnknownFormat(textOf(**content), path);
}

Result<Shape> fittedShape(const RawFormat& format, Index fileBytes) {
    if (format.offset < 0 || format.offset > fileBytes) {
        return fail(FailureKind::FileError, "The offset {} is outside its {}.", groupedText(format.offset),
                    countText(fileBytes, "byte"));
    }
    const Index present = fileBytes - format.offset;
    Shape shape = format.shape;
    const auto open = std::ranges::find(shape, -1);
    if (open != shape.end()) *open = 1;
    const Index bytes = TRY(checkedBytes(shape, sizeOf(format.dtype)));
    if (open != shape.end() && bytes > 0 && present % bytes == 0) {
        *open = present / bytes;
    } else if (open != shape.end()) {
        return fail(FailureKind::FileError, "Its {} from offset {} on do not divide into the shape {} of {}.",
                    countText(present, "byte"), format.offset, tupleText(format.shape), nameOf(format.dtype));
    } else if (bytes > present) {
        return fail(FailureKind::FileError, "The shape {} of {} takes {}, but from offset {} on there are only {}.",
                    tupleText(shape), nameOf(format.dtype), countText(bytes, "byte"), format.offset,
                    groupedText(present));
    }
    return shape;
}

Result<TensorFilePtr> openRaw(const std::filesystem::path& path, const RawFormat& format) {
    const BufferPtr content = TRY(contentOf(path));
    const Index fileBytes = std::ssize(content->bytes());
    Shape shape = TRY(located(fittedShape(format, fileBytes), path));
    Member member{path.stem().string(), format.dtype, std::move(shape)};
    if (const Index unread = fileBytes - format.offset - member.bytes(); unread > 0) {
        member.assumption = fmt::format("The file goes on for {} after these values.", countText(unread, "byte"));
    }
    auto file = std::make_shared<PackedFile>(path, content, false);
    file->place(std::move(member), {.firstByte = format.offset, .isBigEndian = format.isBigEndian});
    return file;
}

std::vector<Shape> suggestedShapes(Index count, std::string_view hint, std::size_t limit) {
    // Bounds the time, whatever the size of the file.
    constexpr Index kLongestShortSide = Index{1} << 17;
    std::vector<std::pair<double, Shape>> ranked;
    for (const Index channels : {1, 3, 4}) {
        const Index plane = count / channels;
        for (Index side = channels == 1 ? 2 : 8;
             count % channels == 0 && side <= std::min(plane / side, kLongestShortSide); ++side) {
            if (plane % side != 0) continue;
            for (const auto& [rows, columns] : {std::pair(side, plane / side), std::pair(plane / side, side)}) {
                const double oddness = oddnessOf(rows, columns) + (channels - 1) / 2.0;
                ranked.emplace_back(oddness, channels == 1 ? Shape{rows, columns} : Shape{rows, columns, channels});
                if (channels == 3) ranked.emplace_back(oddness + 0.05, Shape{channels, rows, columns});
            }
        }
    }
    if (const std::optional<Shape> hinted = shapeInHint(hint, count)) ranked.emplace_back(-HUGE_VAL, *hinted);
    std::ranges::sort(ranked);
    std::vector<Shape> shapes;
    for (auto& [oddness, shape] : ranked) {
        if (shapes.size() + 1 < limit && std::ranges::count(shapes, shape) == 0) shapes.push_back(std::move(shape));
    }
    shapes.push_back({count});
    return shapes;
}

}  // namespace stridescope::io
