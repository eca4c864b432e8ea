#include <fmt/format.h>

#include "app/cli/sheet.h"
#include "engine/core/decimal.h"
#include "engine/core/integers.h"
#include "engine/core/text.h"
#include "engine/origin/origin.h"

namespace stridescope::cli {
namespace {

/// "2,0" or "(2, -1)". A negative index counts from the end.
Result<Coordinate> typedCoordinate(std::string_view text, const Shape& shape) {
    auto coordinate = integersIn(text);
    if (!coordinate)
        return fail(FailureKind::InvalidArgument, "--at takes whole numbers such as 2,0, and '{}' is none.",
                    coordinate.error());
    for (std::size_t axis = 0; axis < std::min(coordinate->size(), shape.size()); ++axis) {
        if (Index& index = (*coordinate)[axis]; index < 0 && index >= -shape[axis]) index += shape[axis];
    }
    return *coordinate;
}

Json originJsonOf(const Origin& origin) {
    std::vector<const OriginCell*> sources;
    for (const OriginCell& cell : origin.cells) {
        if (cell.isSource()) sources.push_back(&cell);
    }
    std::ranges::sort(sources, {}, [](const OriginCell* cell) { return std::tie(cell->site, cell->coordinate); });
    Json json{{"sources", Json::array()}};
    for (const OriginCell* cell : sources) {
        Json source{{"line", cell->site.line + 1},
                    {"coordinate", cell->coordinate},
                    {"value", cell->content.value ? jsonOf(*cell->content.value) : Json()}};
        if (cell->file && cell->file->byte) {
            source["file"] = cell->file->path;
            source["byte"] = *cell->file->byte;
        }
        if (cell->file && !cell->file->member.empty()) source["member"] = cell->file->member;
        json["sources"].push_back(std::move(source));
    }
    json["born"] = origin.born ? Json(origin.cells[*origin.born].site.line + 1) : Json();
    json["complete"] = origin.isComplete;
    return json;
}

void printOrigin(const Origin& origin) {
    constexpr std::size_t kMaxRows = 200;
    constexpr int kDeepestIndent = 24;
    const std::vector<OriginRow> outline = outlineOf(origin, kMaxRows + 1);
    std::vector<std::vector<std::string>> rows{{"cell", "value", "made by"}};
    for (const OriginRow& row : std::span(outline).first(std::min(outline.size(), kMaxRows))) {
        const OriginCell& cell = origin.cells[row.cell];
        rows.push_back(
            {fmt::format("{:{}}{}{}", "", 2 * std::min(row.depth, kDeepestIndent), cell.label,
                         cell.coordinate.empty() ? "" : fmt::format("[{}]", fmt::join(cell.coordinate, ", "))),
             cellText(cell.content),
             fmt::format("{}{}{}{}{}", makerText(cell), row.role.empty() ? "" : "; the ", row.role,
                         row.isRepeat ? "; as above" : "", row.cell == origin.born ? "  <- first here" : "")});
    }
    printTable(rows);
    if (outline.size() > kMaxRows)
        fmt::print("Its tree has {}; --json lists the sources.\n", countText(std::ssize(origin.cells), "cell"));
    if (!origin.isComplete) fmt::print("More cells took part than were followed.\n");
    if (origin.born) fmt::print("{}\n", printable(birthText(origin)));
}

struct OriginOptions {
    SubjectFlags sheet;
    std::string at;

    std::vector<Flag> flags() {
        return sheet.flags({{"--at", &at, "The cell's coordinate; none for rank 0", "I,J,..."}});
    }

    /// A name stands for its values at the end of the worksheet, and a write line for the whole tensor after it.
    OriginQuery queryFor(const Subject& subject) const {
        const LineResult& line = *subject.line;
        const OperationSite site{*subject.evaluation->positionOf(line.id),
                                 static_cast<int>(subject.operation - line.operations.data())};
        OriginQuery query{site, subject.operation->label, *subject.operation->result};
        if (sheet.node || line.failure) return query;
        if (line.kind == LineKind::Write) return {site, line.names.front(), *line.tensor()};
        const auto binding = subject.evaluation->finalBinding(sheet.name);
        if (const Tensor* last = binding && binding->value ? binding->value->as<Tensor>() : nullptr)
            query.tensor = *last;
        return query;
    }

    Result<ExitStatus> run() const {
        const Subject subject = TRY(sheet.subject());
        if (subject.operation == nullptr) return subject.finish(sheet.json);
        OriginQuery query = queryFor(subject);
        query.coordinate = TRY(typedCoordinate(at, query.tensor.shape()));
        RunControl control;
        const Origin origin = TRY(originOf(*subject.evaluation, query, control));
        if (sheet.json) {
            printJson(originJsonOf(origin));
        } else {
            printOrigin(origin);
        }
        return subject.finish(sheet.json);
    }
};

}  // namespace

Command originCommand() {
    return commandOf<OriginOptions>("origin", "Follow one cell back to the built or loaded cells that made it");
}

}  // namespace stridescope::cli
