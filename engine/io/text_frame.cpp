#include "engine/io/text_frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/io/text_cell.h"

namespace stridescope::io {
namespace {

/// A row of the sample, with one letter for each field.
struct SampledRow {
    static constexpr char kNumber = 'n';
    static constexpr char kEmpty = '_';
    static constexpr char kMissing = '?';
    static constexpr char kWord = 'w';
    static constexpr char kMalformed = 'x';

    Index line = 0;
    /// Where the rows of empty cells just above it begin. If there are none, its own line.
    Index leadLine = 0;
    std::vector<std::string_view> fields;
    std::string kinds;
    bool hasQuotes = false;

    char kindAt(std::size_t column) const { return column < kinds.size() ? kinds[column] : kEmpty; }
    bool hasNumber() const { return kinds.find(kNumber) != std::string::npos; }
    /// The number of fields up to the last that is not empty.
    std::size_t width() const { return kinds.find_last_not_of(kEmpty) + 1; }
};
using TextSample = std::vector<SampledRow>;

TextSample sampleOf(std::string_view text, char delimiter, const Reading& reading) {
    constexpr std::size_t kMaxRows = 200;
    constexpr std::size_t kLeastRows = 4;
    constexpr std::size_t kEnoughBytes = std::size_t{1} << 18;
    constexpr std::array kLetters{SampledRow::kNumber, SampledRow::kEmpty, SampledRow::kMissing, SampledRow::kWord,
                                  SampledRow::kMalformed};
    TextRows rows(text, delimiter);
    rows.skipLines(reading.skipRows.value_or(0));
    TextSample sample;
    Index leadLine = 0;
    for (std::size_t start = rows.bytesRead();
         sample.size() < kMaxRows && (sample.size() < kLeastRows || rows.bytesRead() - start < kEnoughBytes) &&
         rows.next();) {
        if (leadLine == 0) leadLine = rows.line();
        if (rows.isEmpty()) continue;
        SampledRow& row = sample.emplace_back(
            SampledRow{rows.line(), std::exchange(leadLine, 0), rows.fields(), {}, rows.hasQuotes()});
        for (const std::string_view field : row.fields) {
            const TextCell cell = reading.decimal ? readTextCell(field, *reading.decimal) : readTextCell(field);
            row.kinds += kLetters[static_cast<std::size_t>(cell.kind)];
        }
    }
    return sample;
}

/// Scores a delimiter by the digits that end up in numbers. Only whitespace may leave a row in one piece.
Index scoreOf(const TextSample& sample, char delimiter) {
    Index score = 0;
    for (const SampledRow& row : sample) {
        if (row.fields.size() == 1 && delimiter != TextRows::kWhitespace) continue;
        for (std::size_t column = 0; column < row.fields.size(); ++column) {
            if (row.kinds[column] != SampledRow::kNumber && row.kinds[column] != SampledRow::kMissing) continue;
            score += std::ranges::count_if(row.fields[column],
                                           [](char byte) { return isAsciiLetter(byte) || isAsciiDigit(byte); });
        }
    }
    return score;
}

bool hasEvenRows(const TextSample& sample) {
    std::set<std::size_t> widths;
    for (const SampledRow& row : sample) {
        if (row.hasNumber()) widths.insert(row.width());
    }
    return widths.size() <= 1;
}

/// Whether what commas cut looks like columns. The pieces of "1,05" and "2,000" don't, nor do rows of unequal length.
bool looksLikeColumns(const TextSample& sample) {
    const auto isPadded = [](std::string_view field) { return field.size() > 1 && field[0] == '0'; };
    return hasEvenRows(sample) && std::ranges::none_of(sample, [&](const SampledRow& row) {
               return row.hasNumber() && std::any_of(row.fields.begin() + 1, row.fields.end(), isPadded);
           });
}

/// Sets the delimiter that makes the most of the text into numbers, and returns the sample that it gives.
TextSample chooseDelimiter(std::string_view text, const Reading& reading, TextFrame& frame) {
    TextSample best;
    Index bestScore = -1;
    for (const char delimiter : {'\t', ';', '|', ',', TextRows::kWhitespace}) {
        TextSample sample = sampleOf(text, delimiter, reading);
        const Index score = scoreOf(sample, delimiter);
        // "1,5" is two numbers or one.
        const bool isOneColumnToo = score == bestScore && frame.delimiter == ',' && score > 0 &&
                                    std::ranges::all_of(sample, [](const SampledRow& row) {
                                        return !row.hasNumber() || (row.fields.size() == 1 && !row.hasQuotes);
                                    });
        const bool isHeaded = !best.empty() && !best[0].hasNumber() && best[0].width() > 1;
        // Tabs that part most of the numbers are meant, and a space beside them belongs to a cell.
        const bool yieldsToTabs = frame.delimiter == '\t' && 2 * bestScore > score && hasEvenRows(best) &&
                                  std::ranges::all_of(best, &SampledRow::hasNumber);
        if ((score > bestScore && !yieldsToTabs) ||
            (isOneColumnToo && (reading.decimal == ',' || (!isHeaded && !looksLikeColumns(best))))) {
            best = std::move(sample);
            bestScore = score;
            frame.delimiter = delimiter;
        } else if (isOneColumnToo && !isHeaded && !reading.decimal) {
            frame.assumptions.emplace_back("The commas were taken to part columns; each row could also be one number.");
            frame.alternatives.push_back({.decimal = ','});
        }
    }
    return best;
}

/// The columns that hold words in most rows with numbers. One word among numbers is a mistake, not a label.
std::vector<std::size_t> labelColumnsOf(const TextSample& sample, std::size_t firstColumn) {
    std::map<std::vector<std::size_t>, int> rowsByLabels;
    for (const SampledRow& row : sample) {
        std::vector<std::size_t> labels;
        for (std::size_t column = firstColumn; column < row.kinds.size(); ++column) {
            if (row.kinds[column] == SampledRow::kWord) labels.push_back(column);
        }
        if (row.hasNumber()) ++rowsByLabels[labels];
    }
    const auto usual = std::ranges::max_element(rowsByLabels, {}, [](const auto& entry) { return entry.second; });
    if (usual == rowsByLabels.end()) return {};
    const bool isUnderHeading = !sample[0].hasNumber() && sample[0].width() == sample.back().width();
    return usual->second > 1 || (isUnderHeading && rowsByLabels.size() == 1) ? usual->first
                                                                             : std::vector<std::size_t>();
}

/// Whether the row is a title, the names of the columns or their units. `width` is that of a row of values.
bool isHeading(const SampledRow& row, const TextFrame& frame, std::size_t width) {
    std::string kinds;
    bool isAllDashes = true;
    for (std::size_t column = frame.firstColumn; column < row.kinds.size(); ++column) {
        if (row.kinds[column] == SampledRow::kEmpty || std::ranges::binary_search(frame.labelColumns, column)) continue;
        kinds += row.kinds[column];
        isAllDashes = isAllDashes && row.fields[column].find_first_not_of("-:") == std::string_view::npos;
    }
    const auto words = std::ranges::count(kinds, SampledRow::kWord);
    const auto numbers = std::ranges::count(kinds, SampledRow::kNumber);
    if (numbers == 0) return words > 0 || isAllDashes;
    // A word among the numbers of a whole row is more likely a mistake.
    return kinds[0] == SampledRow::kWord && (words >= numbers || row.width() != width);
}

/// Whether the fields are 0, 1, 2, ... or 1, 2, 3, ...
bool countsUp(std::span<const std::string_view> fields) {
    const std::size_t start = !fields.empty() && fields[0] == "1" ? 1 : 0;
    for (std::size_t at = 0; at < fields.size(); ++at) {
        if (fields[at] != std::to_string(start + at)) return false;
    }
    return !fields.empty();
}

/// Whether the first column numbers the rows below an empty corner, as pandas and R write it.
bool hasRowNumbers(const TextSample& sample, std::size_t corner) {
    if (corner + 1 >= sample.size() || sample[corner].kindAt(0) != SampledRow::kEmpty) return false;
    std::vector<std::string_view> firstColumn;
    for (std::size_t row = corner + 1; row < sample.size(); ++row) firstColumn.push_back(sample[row].fields[0]);
    return countsUp(firstColumn);
}

bool numbersTheColumns(const SampledRow& row, std::size_t firstColumn) {
    return row.width() > firstColumn && countsUp(std::span(row.fields).first(row.width()).subspan(firstColumn));
}

std::string columnsText(const std::vector<std::size_t>& columns) {
    constexpr std::size_t kMaxListed = 8;
    if (columns.size() > kMaxListed) return countText(std::ssize(columns), "column");
    std::vector<std::size_t> numbers = columns;
    for (std::size_t& number : numbers) ++number;
    return fmt::format("{} {}", numbers.size() == 1 ? "column" : "columns", fmt::join(numbers, ", "));
}

/// Returns the first row of values, and moves the frame past a column of row numbers.
std::size_t skipHeadings(const TextSample& sample, const Reading& reading, TextFrame& frame) {
    std::size_t first = 0;
    if (!reading.skipRows) {
        while (first < sample.size() && isHeading(sample[first], frame, sample.back().width())) ++first;
        if (first == sample.size()) return first;
        const bool isCornered = sample[first].kindAt(0) == SampledRow::kEmpty && numbersTheColumns(sample[first], 1);
        const bool hasLabels = !frame.labelColumns.empty() && frame.labelColumns[0] == 0;
        if (isCornered && (hasLabels || hasRowNumbers(sample, first))) ++first;
        if (first == sample.size()) return first;
    }
    if (first > 0) {
        frame.assumptions.push_back(
            fmt::format("The values begin on line {}; what is above was taken for a heading.", sample[first].line));
        if (!reading.skipColumns && hasRowNumbers(sample, first - 1)) {
            frame.firstColumn = 1;
            frame.assumptions.emplace_back("Column 1 was taken for row numbers.");
            frame.alternatives.push_back({.skipColumns = 0});
        }
    } else if (!reading.skipRows && sample.size() > 1 && sample[0].width() > 1 && sample[0].fields[0] == "0" &&
               numbersTheColumns(sample[0], 0)) {
        frame.assumptions.push_back(
            fmt::format("Line {} was taken for values, but may number the columns.", sample[0].line));
        frame.alternatives.push_back({.skipRows = sample[0].line});
    }
    return first;
}

}  // namespace

TextRows TextFrame::rowsOf(std::string_view text) const {
    TextRows rows(text, delimiter);
    rows.skipLines(skippedLines);
    return rows;
}

Result<TextFrame> frameOf(std::string_view text, const Reading& reading) {
    TextFrame frame;
    const TextSample sample = chooseDelimiter(text, reading, frame);
    frame.firstColumn = static_cast<std::size_t>(reading.skipColumns.value_or(0));
    frame.labelColumns = labelColumnsOf(sample, frame.firstColumn);
    const std::size_t firstRow = skipHeadings(sample, reading, frame);

    // Empty columns at the two sides are margins, unless the heading names them.
    std::size_t left = std::string::npos;
    const std::span body = std::span(sample).subspan(firstRow);
    for (const SampledRow& row : body) {
        TRY(checkLimit("or more columns", std::ssize(row.fields), limits::kTextColumns));
        if (!row.hasNumber() && &row != body.data()) continue;
        left = std::min(left, row.kinds.find_first_not_of(SampledRow::kEmpty, frame.firstColumn));
        frame.width = std::max(frame.width, std::min(row.width(), body[0].fields.size()));
    }
    if (firstRow > 0 && !body.empty() && sample[firstRow - 1].fields.size() == body[0].fields.size()) {
        frame.width = std::max(frame.width, sample[firstRow - 1].width());
    }
    for (std::size_t column = left; column < frame.width; ++column) {
        if (!std::ranges::binary_search(frame.labelColumns, column)) frame.columns.push_back(column);
    }
    if (frame.columns.empty()) return fail(FailureKind::FileError, "It is text, but holds no matrix of numbers.");
    if (!frame.labelColumns.empty()) {
        frame.assumptions.push_back(fmt::format("The text in {} was left out.", columnsText(frame.labelColumns)));
    }
    frame.skippedLines = body[0].leadLine - 1;
    frame.firstLine = body[0].line;
    return frame;
}

}  // namespace stridescope::io
