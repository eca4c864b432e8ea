#include "engine/pictures/cell_facts.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/core/float_format.h"
#include "engine/ops/given.h"

namespace stridescope {

FloatFields fieldsOf(const Scalar& value) {
    const FloatFormat format = formatOf(value.dtype());
    const std::string bits = fmt::format("{:0{}b}", value.bits(), 1 + format.exponentBits + format.mantissaBits);
    FloatFields fields{bits.substr(0, 1), bits.substr(1, format.exponentBits), bits.substr(1 + format.exponentBits)};
    if (value.isNan() || value.isInfinite() || value.isZero()) {
        fields.meaning = value.isNan() ? "NaN" : value.isZero() ? "zero" : "infinity";
        return fields;
    }
    const int biased = std::stoi(fields.exponent, nullptr, 2);
    const int power = std::max(biased, 1) - format.bias();
    const Scalar significand(std::ldexp(value.toDouble(), -power));
    fields.meaning =
        fmt::format("{}{}{} × 2^{}", biased == 0 ? "subnormal: " : "", value.toDouble() > 0 ? "+" : "",
                    significand.as(value.dtype() == DType::Float32 ? DType::Float32 : DType::Float64).text(), power);
    return fields;
}

std::optional<FilePlace> filePlaceOf(const Tensor& tensor, Index address) {
    if (address < 0 || address >= tensor.storageCount()) return std::nullopt;
    const Index byte = address * sizeOf(tensor.dtype);
    const Node* node = tensor.node.get();
    for (; node->previous(); node = node->previous().get()) {
        const Port& target = node->nest().write;
        const int size = sizeOf(target.dtype);
        for (Index written = byte / size; written * size < byte + sizeOf(tensor.dtype); ++written) {
            if (!target.lookups.empty() || !target.layout.coordinatesAt(written).empty()) return std::nullopt;
        }
    }
    const auto* given = node->as<recipe::Given>();
    if (given == nullptr || !given->file) return std::nullopt;
    const FileOrigin& file = *given->file;
    return FilePlace{file.path, file.member, file.firstByte ? std::optional(*file.firstByte + byte) : std::nullopt};
}

Result<std::string> spreadsheetText(const Tensor& plane, const PictureArea& area, RunControl& control) {
    constexpr Index kMaxCopiedCells = Index{1} << 20;
    TRY(checkLimit("cells to copy", area.rows.count * area.columns.count, kMaxCopiedCells));
    std::string text;
    for (Index row = area.rows.first; row < area.rows.end(); ++row) {
        for (Index column = area.columns.first; column < area.columns.end(); ++column) {
            TRY(control.check());
            if (const Cell cell = valueAt(plane, {row, column}); cell.value) text += cell.value->text();
            text += column + 1 < area.columns.end() ? '\t' : '\n';
        }
    }
    return text;
}

}  // namespace stridescope
