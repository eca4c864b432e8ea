#include "engine/io/text_matrix.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/io/readers.h"
#include "engine/io/text_cell.h"
#include "engine/io/text_encoding.h"
#include "engine/io/text_frame.h"
#include "engine/ops/given.h"
#include "engine/storage/memory.h"

namespace stridescope::io {
namespace {

/// Finds the shape, the dtype and the decimal mark of a text matrix in one pass, before its values are stored.
class TextSurvey {
public:
    TextSurvey(std::string_view text, const Reading& reading) : text_(text), reading_(reading) {}

    Status run(RunControl& control) {
        frame_ = TRY(frameOf(text_, reading_));
        decimal_ = reading_.decimal ? *reading_.decimal : TRY(settleDecimal(control));
        TRY(countRows(control));
        if (gaps_ > 0)
            assume(fmt::format("{} read as NaN.",
                               countText(gaps_, "empty or missing cell was", "empty or missing cells were")));
        return {};
    }

    /// Describes the matrix. After a failed run, only its alternatives are valid.
    Member member() const {
        Member member{.dtype = reading_.dtype.value_or(naturalType()),
                      .assumption = fmt::format("{}", fmt::join(frame_.assumptions, " ")),
                      .alternatives = frame_.alternatives};
        for (const Index extent : {rows_, static_cast<Index>(frame_.columns.size())}) {
            if (extent != 1) member.shape.push_back(extent);
        }
        return member;
    }

    Result<StoragePtr> values(RunControl& control) const {
        const Member described = member();
        const int size = sizeOf(described.dtype);
        const std::shared_ptr<ResultBuffer> buffer = TRY(ResultBuffer::allocate(described.bytes()));
        std::byte* out = buffer->data();
        TextRows rows = frame_.rowsOf(text_);
        control.beginWork(rows_);
        for (Index done = 0; done < rows_ && rows.next();) {
            if (rows.isEmpty() && reading_.keepsEmptyRows != true) continue;
            TRY(control.check());
            for (const std::size_t column : frame_.columns) {
                const Scalar value = readTextCell(rows.field(column), decimal_).value;
                const Scalar stored = value.dtype() == described.dtype ? value : value.as(described.dtype);
                if (!isFloat(described.dtype) && !isComplex(described.dtype) && stored.toDouble() != value.toDouble()) {
                    return fail(FailureKind::FileError, "Line {}, column {}: {} is no {}.", rows.line(), column + 1,
                                excerptOf(rows.field(column)), nameOf(described.dtype));
                }
                std::memcpy(out, stored.data(), size);
                out += size;
            }
            ++done;
            control.advance(1);
        }
        return std::make_shared<const Storage>(described.dtype, countOf(described.shape), buffer);
    }

private:
    void assume(std::string sentence) { frame_.assumptions.push_back(std::move(sentence)); }

    /// Chooses the decimal mark. The first cell that is a number with only one of the two decides.
    Result<char> settleDecimal(const RunControl& control) {
        std::string_view doubtful;
        Index doubtfulLine = 0;
        for (TextRows rows = frame_.rowsOf(text_); rows.next();) {
            TRY(control.check());
            for (const std::size_t column : frame_.columns) {
                if (column >= rows.fields().size()) break;
                const std::string_view field = rows.field(column);
                if (field.find_first_of(".,") == std::string_view::npos) continue;
                const bool fitsPoint = readTextCell(field, '.').isNumber();
                const bool fitsComma = readTextCell(field, ',').isNumber();
                if (fitsPoint && !fitsComma) return '.';
                if (fitsComma && !fitsPoint) {
                    assume("The comma was taken for the decimal mark.");
                    return ',';
                }
                if (fitsPoint && doubtful.find(',') == std::string_view::npos) {
                    doubtful = field;
                    doubtfulLine = rows.line();
                }
            }
        }
        const bool hasComma = doubtful.find(',') != std::string_view::npos;
        if (doubtful.empty() || (!hasComma && frame_.delimiter == ',')) return '.';
        const std::string asPoint = readTextCell(doubtful, '.').value.text();
        const std::string asComma = readTextCell(doubtful, ',').value.text();
        if (hasComma || frame_.delimiter == ';') {
            frame_.alternatives = {{.decimal = '.'}, {.decimal = ','}};
            return fail(FailureKind::FileError,
                        R"(It can be read in two ways: {} on line {} is {} with decimal=".", and {} with decimal=",".)",
                        excerptOf(doubtful), doubtfulLine, asPoint, asComma);
        }
        assume(fmt::format("The point was taken for the decimal mark, so {} is not {}.", asPoint, asComma));
        frame_.alternatives.push_back({.decimal = ','});
        return '.';
    }

    Status countRows(RunControl& control) {
        std::optional<Index> footerLine;
        Index emptyRows = 0;
        control.beginWork(std::ssize(text_));
        std::size_t counted = 0;
        for (TextRows rows = frame_.rowsOf(text_); rows.next(); counted = rows.bytesRead()) {
            TRY(control.check());
            control.advance(static_cast<Index>(rows.bytesRead() - counted));
            if (rows.isEmpty()) {
                emptyRows += footerLine ? 0 : 1;
            } else if (rows_ > 0 && isRemark(rows)) {
                if (!footerLine) footerLine = rows.line();
            } else if (footerLine) {
                return fail(FailureKind::FileError, "Line {} holds text in the midst of the numbers.", *footerLine);
            } else {
                TRY(takeRow(rows));
            }
        }
        if (emptyRows > 0) takeEmptyRows(emptyRows);
        if (footerLine) assume(fmt::format("The text from line {} on was left out.", *footerLine));
        return {};
    }

    /// Leaves rows of empty cells out, as a spreadsheet's margins, or counts them as the NaN that pandas writes so.
    void takeEmptyRows(Index count) {
        if (!reading_.keepsEmptyRows.has_value()) {
            assume(countText(count, "row of empty cells was", "rows of empty cells were") + " left out.");
            frame_.alternatives.push_back({.keepsEmptyRows = true});
        } else if (*reading_.keepsEmptyRows) {
            rows_ += count;
            gaps_ += count * std::ssize(frame_.columns);
            isSeen_[static_cast<std::size_t>(DType::Float64)] = true;
        }
    }

    /// Whether the row has words and no numbers. A row that has its labels and lacks its values does not count.
    bool isRemark(const TextRows& rows) const {
        const bool hasFullWidth = rows.fields().size() >= frame_.width;
        bool hasWord = false;
        for (std::size_t column = 0; column < rows.fields().size(); ++column) {
            const TextCell cell = readTextCell(rows.field(column), decimal_);
            if (cell.isNumber()) return false;
            if (hasFullWidth && std::ranges::binary_search(frame_.labelColumns, column)) continue;
            hasWord = hasWord || cell.kind == TextCell::Kind::Word;
        }
        return hasWord;
    }

    Status takeRow(const TextRows& rows) {
        std::size_t width = rows.fields().size();
        while (width > frame_.width && rows.field(width - 1).empty()) --width;
        if (width > frame_.width || width <= frame_.columns.back()) {
            return fail(FailureKind::FileError, "Line {} has {}, but line {} has {}.", rows.line(),
                        countText(static_cast<Index>(width), "field"), frame_.firstLine, frame_.width);
        }
        for (const std::size_t column : frame_.labelColumns) {
            if (!readTextCell(rows.field(column), decimal_).isNumber()) continue;
            return fail(FailureKind::FileError, "Line {}, column {}: {} is a number, in a column of text.", rows.line(),
                        column + 1, excerptOf(rows.field(column)));
        }
        for (std::size_t column = frame_.firstColumn; column < frame_.columns.front(); ++column) {
            if (rows.field(column).empty() || std::ranges::binary_search(frame_.labelColumns, column)) continue;
            return fail(FailureKind::FileError, "Line {}, column {} is not empty, as it is in the rows above.",
                        rows.line(), column + 1);
        }
        for (const std::size_t column : frame_.columns) {
            const TextCell cell = readTextCell(rows.field(column), decimal_);
            if (cell.isText()) {
                return fail(FailureKind::FileError, "Line {}, column {}: {} is not a number{}.", rows.line(),
                            column + 1, excerptOf(rows.field(column)),
                            readTextCell(rows.field(column)).isNumber()
                                ? fmt::format(" with the decimal mark \"{}\"", decimal_)
                                : "");
            }
            gaps_ += cell.isNumber() ? 0 : 1;
            isSeen_[static_cast<std::size_t>(cell.value.dtype())] = true;
            hasNegative_ =
                hasNegative_ || (cell.value.dtype() == DType::Int64 && static_cast<Index>(cell.value.bits()) < 0);
        }
        ++rows_;
        return {};
    }

    DType naturalType() const {
        for (const DType dtype : {DType::Complex128, DType::Float64, DType::UInt64, DType::Int64}) {
            if (isSeen_[static_cast<std::size_t>(dtype)])
                return dtype == DType::UInt64 && hasNegative_ ? DType::Float64 : dtype;
        }
        return DType::Bool;
    }

    std::string_view text_;
    Reading reading_;
    TextFrame frame_;
    char decimal_ = '.';
    Index rows_ = 0;
    Index gaps_ = 0;
    std::array<bool, kDTypes.size()> isSeen_{};
    bool hasNegative_ = false;
};

std::string_view withoutByteOrderMark(std::string_view text) {
    return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

class TextMatrix final : public TensorFile {
public:
    TextMatrix(std::filesystem::path path, BufferPtr content, RunControl& control)
        : TensorFile(std::move(path)),
          content_(std::move(content)),
          text_(withoutByteOrderMark(textOf(*content_))),
          survey_(text_, {}) {
        add(described(survey_, control));
    }

    Result<Member> describe(std::size_t member, const Reading& reading, RunControl& control) const override {
        TextSurvey survey(text_, reading);
        Member found = reading == Reading() ? members()[member] : described(survey, control);
        TRY(control.check());
        return found;
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        const bool isAsOpened = reading == Reading();
        TextSurvey survey = isAsOpened ? survey_ : TextSurvey(text_, reading);
        Member found = isAsOpened ? members()[member] : described(survey, control);
        if (found.failure) return Failed(*found.failure);
        const Result<StoragePtr> values = located(survey.values(control), path());
        TRY(content_->checkIntact());
        return ops::stored(TRY(values), Layout::rowMajor(std::move(found.shape)), workers,
                           FileOrigin{.path = path().string(), .assumption = std::move(found.assumption)});
    }

private:
    Member described(TextSurvey& survey, RunControl& control) const {
        const Status surveyed = survey.run(control);
        Member member = survey.member();
        if (!surveyed) member = {.failure = located(surveyed.error(), path()), .alternatives = member.alternatives};
        member.name = path().stem().string();
        return member;
    }

    BufferPtr content_;
    std::string_view text_;
    TextSurvey survey_;
};

class StringBuffer final : public Buffer {
public:
    explicit StringBuffer(std::string text) : text_(std::move(text)) {}
    std::span<const std::byte> bytes() const override { return std::as_bytes(std::span(text_)); }

private:
    std::string text_;
};

}  // namespace

Result<TensorFilePtr> openText(const std::filesystem::path& path, const BufferPtr& content, RunControl& control) {
    TRY(located(checkLimit("bytes of text", std::ssize(content->bytes()), limits::kTextBytes), path));
    BufferPtr text = content;
    if (isUtf16(textOf(*content)))
        text = std::make_shared<StringBuffer>(TRY(located(utf8OfUtf16(textOf(*content)), path)));
    TensorFilePtr matrix = std::make_shared<TextMatrix>(path, std::move(text), control);
    TRY(control.check());
    return matrix;
}

Result<TensorFilePtr> textMatrixOf(std::string text, const std::string& name, RunControl& control) {
    return openText(name, std::make_shared<StringBuffer>(std::move(text)), control);
}

}  // namespace stridescope::io
