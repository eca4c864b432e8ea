#include <fmt/format.h>

#include "engine/core/text.h"
#include "engine/origin/origin.h"

namespace stridescope {

std::vector<OriginRow> outlineOf(const Origin& origin, std::size_t maxRows) {
    std::vector<OriginRow> rows;
    std::vector<bool> isListed(origin.cells.size());
    for (std::vector<OriginRow> stack{{}}; !stack.empty() && rows.size() < maxRows;) {
        OriginRow& row = rows.emplace_back(stack.back());
        stack.pop_back();
        const std::vector<OriginCell::Input>& inputs = origin.cells[row.cell].inputs;
        row.isRepeat = isListed[row.cell] && !inputs.empty();
        isListed[row.cell] = true;
        if (row.isRepeat) continue;
        const int depth = row.depth + (inputs.size() > 1 || row.hasSiblings ? 1 : 0);
        for (auto input = inputs.rbegin(); input != inputs.rend(); ++input)
            stack.push_back({input->cell, depth, input->role, inputs.size() > 1});
    }
    return rows;
}

std::string makerText(const OriginCell& cell) {
    if (cell.tensor.isPlainNumber) return "(a number)";
    const bool isViewCall = cell.kind == OperationKind::View && cell.operation != "view";
    std::string text = fmt::format("{}{}, line {}", cell.operation, isViewCall ? " (a view)" : "", cell.site.line + 1);
    if (!cell.file) return text;
    text += ": " + std::filesystem::path(cell.file->path).filename().string();
    if (!cell.file->member.empty()) text += ", " + cell.file->member;
    return cell.file->byte ? fmt::format("{}, byte {}", text, groupedText(*cell.file->byte)) : text;
}

std::string birthText(const Origin& origin) {
    if (!origin.born) return {};
    const OriginCell& cell = origin.cells[*origin.born];
    const std::string_view what = cell.content.value->isNan() ? "NaN" : "infinity";
    if (cell.file) return fmt::format("The {} was already in the file that line {} loads.", what, cell.site.line + 1);
    std::string text = fmt::format("The {} was first made by {} in line {}.", what, cell.operation, cell.site.line + 1);
    if (!origin.infinityBorn) return text;
    const OriginCell& infinity = origin.cells[*origin.infinityBorn];
    text += fmt::format(" It came from the {} that {} made in line {}", infinity.content.value->text(),
                        infinity.operation, infinity.site.line + 1);
    for (const OriginCell::Input& input : infinity.inputs) {
        const OriginCell& mask = origin.cells[input.cell];
        if (input.role == "mask" && mask.content.value)
            text += fmt::format(", where the mask {} is {} at {}", mask.label, mask.content.value->text(),
                                tupleText(mask.coordinate));
    }
    return text + ".";
}

}  // namespace stridescope
