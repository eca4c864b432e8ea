#include "app/cli/array_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include "engine/core/decimal.h"
#include "engine/ops/access.h"

namespace stridescope::cli {
namespace {

constexpr Index kEdgeCells = 3;
constexpr int kMaxDecimals = 8;

/// Formats a finite float with the fewest digits that identify it in its dtype.
std::string shortestText(const Scalar& cell, std::chars_format notation) {
    double rounded = *decimalValueOf(cell.text());
    // The text of a narrow float keeps every digit before its point.
    for (int decimals = 4; sizeOf(cell.dtype()) < 4 && decimals >= 0; --decimals) {
        const double shorter = *decimalValueOf(fmt::format("{:.{}e}", cell.toDouble(), decimals));
        if (std::abs(rounded) >= 1000 && Scalar(shorter).as(cell.dtype()) == cell) rounded = shorter;
    }
    std::array<char, 64> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), rounded, notation).ptr};
}

/// A finite number as "-12", "5" and "e+03".
struct Digits {
    std::string whole;
    std::string decimals;
    std::string exponent;

    explicit Digits(std::string_view text) {
        const std::size_t end = std::min(text.find('e'), text.size());
        const std::size_t point = std::min(text.find('.'), end);
        whole = text.substr(0, point);
        if (point < end) decimals = text.substr(point + 1, end - point - 1);
        exponent = text.substr(end);
    }

    static Digits rounded(double value, std::chars_format notation, std::size_t decimals) {
        return Digits(notation == std::chars_format::fixed ? fmt::format("{:.{}f}", value, decimals)
                                                           : fmt::format("{:.{}e}", value, decimals));
    }

    /// The shortest digits, rounded if they have too many decimals.
    static Digits shortest(const Scalar& cell, std::chars_format notation) {
        Digits digits(shortestText(cell, notation));
        if (digits.decimals.size() > kMaxDecimals) digits = rounded(cell.toDouble(), notation, kMaxDecimals);
        digits.decimals.erase(digits.decimals.find_last_not_of('0') + 1);
        return digits;
    }
};

/// From this size on, a number is written with an exponent.
double largeIn(DType dtype, double ofFloat64) {
    return dtype == DType::Float64 ? ofFloat64 : dtype == DType::Float32 ? 1e6 : 1e3;
}

/// Formats the only cell of a tensor with no axes, with all its digits.
std::string loneCellText(const Scalar& cell) {
    if (isComplex(cell.dtype())) {
        const auto partText = [](const Scalar& part) {
            const std::string text = loneCellText(part);
            return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
        };
        const std::string real = partText(cell.real());
        const std::string imaginary = partText(cell.imaginary());
        return real == "0" ? imaginary + 'j'
                           : fmt::format("({}{}{}j)", real, imaginary.starts_with('-') ? "" : "+", imaginary);
    }
    const double size = std::abs(cell.toDouble());
    if (!isFloat(cell.dtype()) || !std::isfinite(size) || size == 0 ||
        (size >= 1e-4 && size < largeIn(cell.dtype(), 1e16)))
        return cell.text();
    return shortestText(cell, std::chars_format::scientific);
}

/// Exponents are used if a cell is very large or small, or if the cells span more than three powers of ten.
std::chars_format notationFor(const std::vector<Scalar>& cells) {
    const DType dtype = cells.front().dtype();
    const auto inDtype = [dtype](double value) { return Scalar(value).as(dtype).toDouble(); };
    double least = INFINITY;
    double most = 0;
    for (const Scalar& cell : cells) {
        if (const double size = std::abs(cell.toDouble()); std::isfinite(size) && size > 0) {
            least = std::min(least, size);
            most = std::max(most, size);
        }
    }
    const bool isWide =
        most > 0 && (most >= largeIn(dtype, 1e8) || least < inDtype(1e-4) || inDtype(most / least) > 1000);
    return isWide ? std::chars_format::scientific : std::chars_format::fixed;
}

/// Formats floats so that their points line up. The words are yet to be aligned on the right.
std::vector<std::string> floatWords(const std::vector<Scalar>& cells, bool showsPlus) {
    const std::chars_format notation = notationFor(cells);
    const auto isFinite = [](const Scalar& cell) { return std::isfinite(cell.toDouble()); };
    std::size_t decimals = 0;
    std::size_t exponentSize = 0;
    for (const Scalar& cell : cells) {
        if (!isFinite(cell)) continue;
        const Digits digits = Digits::shortest(cell, notation);
        decimals = std::max(decimals, digits.decimals.size());
        exponentSize = std::max(exponentSize, digits.exponent.size());
    }
    std::vector<std::string> words;
    words.reserve(cells.size());
    for (const Scalar& cell : cells) {
        std::string word = cell.text();
        if (isFinite(cell)) {
            Digits digits = Digits::shortest(cell, notation);
            if (exponentSize > 0 && digits.decimals.size() < decimals)
                digits = Digits::rounded(cell.toDouble(), notation, decimals);
            if (digits.exponent.size() < exponentSize) digits.exponent.insert(2, "0");
            word = fmt::format("{}.{:<{}}{}", digits.whole, digits.decimals, decimals, digits.exponent);
        }
        words.push_back(showsPlus && !word.starts_with('-') ? '+' + word : word);
    }
    return words;
}

std::vector<std::string> alignedRight(std::vector<std::string> words, std::size_t width) {
    for (const std::string& word : words) width = std::max(width, word.size());
    for (std::string& word : words) word.insert(0, width - word.size(), ' ');
    return words;
}

/// Formats the cells as words of one width.
std::vector<std::string> wordsOf(std::vector<Scalar> cells) {
    const DType dtype = cells.front().dtype();
    if (!isFloat(dtype) && !isComplex(dtype)) {
        std::vector<std::string> words(cells.size());
        std::ranges::transform(cells, words.begin(), &Scalar::text);
        return alignedRight(std::move(words), dtype == DType::Bool ? 5 : 0);
    }
    if (!isComplex(dtype)) return alignedRight(floatWords(cells, false), 0);
    std::vector<Scalar> imaginary(cells.size());
    std::ranges::transform(cells, imaginary.begin(), &Scalar::imaginary);
    std::ranges::transform(cells, cells.begin(), &Scalar::real);
    std::vector<std::string> words = wordsOf(std::move(cells));
    std::vector<std::string> ends = alignedRight(floatWords(imaginary, true), 0);
    for (std::size_t k = 0; k < words.size(); ++k) words[k] += ends[k].insert(ends[k].find_last_not_of(' ') + 1, "j");
    return words;
}

/// Puts the words of the cells that are shown into nested brackets.
class BracketWriter {
public:
    BracketWriter(const Shape& whole, const Shape& shown, std::vector<std::string> words)
        : whole_(whole), shown_(shown), words_(std::move(words)) {
        writeAxis(0);
    }

    const std::string& text() const { return text_; }

private:
    void writeAxis(std::size_t axis) {
        text_ += '[';
        for (Index position = 0; position < shown_[axis]; ++position) {
            if (position == kEdgeCells && shown_[axis] < whole_[axis]) {
                separate(axis, 3);
                text_ += "...";
            }
            if (position > 0) separate(axis, words_.front().size());
            if (axis + 1 < shown_.size()) {
                writeAxis(axis + 1);
            } else {
                text_ += words_[next_++];
            }
        }
        text_ += ']';
    }

    /// Writes what stands before an item of an axis. A row wraps where its closing brackets would not fit.
    void separate(std::size_t axis, std::size_t wordSize) {
        constexpr std::size_t kLineWidth = 75;
        std::size_t breaks = shown_.size() - axis - 1;
        if (breaks == 0) {
            text_ += ' ';
            if (text_.size() - lineStart_ + wordSize + shown_.size() <= kLineWidth) return;
            text_.erase(text_.find_last_not_of(' ') + 1);
            breaks = 1;
        }
        lineStart_ = text_.append(breaks, '\n').size();
        text_.append(axis + 1, ' ');
    }

    const Shape& whole_;
    const Shape& shown_;
    std::vector<std::string> words_;
    std::size_t next_ = 0;
    std::string text_;
    std::size_t lineStart_ = 0;
};

}  // namespace

Result<std::string> arrayText(const HeldTensor& held) {
    constexpr Index kMaxShownWhole = 1000;
    constexpr Index kMaxShown = 1'000'000;
    const Tensor& tensor = held.tensor;
    if (tensor.count() == 0) return "[]";
    Shape shown = tensor.shape();
    for (Index& extent : shown) extent = tensor.count() > kMaxShownWhole ? std::min(extent, 2 * kEdgeCells) : extent;
    TRY(checkLimit("cells to print", countOf(shown), kMaxShown));

    std::vector<Scalar> cells(countOf(shown));
    for (Index flat = 0; flat < std::ssize(cells); ++flat) {
        Coordinate coordinate = coordinateOf(flat, shown);
        for (std::size_t axis = 0; axis < shown.size(); ++axis) {
            if (coordinate[axis] >= kEdgeCells) coordinate[axis] += tensor.shape()[axis] - shown[axis];
        }
        cells[flat] = *valueAt(tensor, coordinate).value;
    }
    TRY(held.storage->checkIntact());
    if (shown.empty()) return loneCellText(cells.front());
    return BracketWriter(tensor.shape(), shown, wordsOf(std::move(cells))).text();
}

}  // namespace stridescope::cli
