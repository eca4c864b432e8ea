#include "widgets/values/value_notes.h"

#include "engine/ops/node.h"
#include "engine/pictures/cell_facts.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

NoteRow factRow(const QString& name, const Spans& value) {
    return NoteRow::code(factSpans(name, value));
}

NoteRow factRow(const QString& name, const QString& value) {
    return factRow(name, Spans{{value}});
}

NoteSection tensorNotes(const Tensor& tensor) {
    NoteSection section{
        QObject::tr("Tensor"),
        {factRow("dtype", qText(nameOf(tensor.dtype))), factRow("shape", tupleSpans(tensor.shape(), tensor.axes))}};
    if (tensor.plan()) {
        section.rows.push_back(
            factRow("bands", QObject::tr("%1, each with a buffer").arg(qGrouped(tensor.plan()->leafCount()))));
    } else {
        section.rows.push_back(factRow("strides", tupleSpans(tensor.layout.strides, tensor.axes)));
        section.rows.push_back(factRow("offset", qGrouped(tensor.layout.offset)));
    }
    const QString order = tensor.plan()                   ? QString()
                          : tensor.layout.isRowMajor()    ? QObject::tr(", row-major")
                          : tensor.layout.isColumnMajor() ? QObject::tr(", column-major")
                                                          : QObject::tr(", strided");
    section.rows.push_back(factRow("cells", qGrouped(tensor.count()) + order));
    section.rows.push_back(factRow("storage", QStringLiteral("%1, %2").arg(qGrouped(tensor.storageCount()),
                                                                           qText(bytesText(tensor.node->bytes())))));
    return section;
}

/// Lists the other names that share the storage. A click on one chooses its line.
void addSharers(NoteSection& section, Selection& selection) {
    constexpr int kMaxListed = 4;
    Index sharers = 0;
    for (const LineResultPtr& line : selection.evaluation()->lines()) {
        const Tensor* other = line->kind == LineKind::Binding ? line->tensor() : nullptr;
        if (!other || other == selection.tensor() || other->storageId() != selection.tensor()->storageId()) continue;
        const bool isWrittenThrough =
            selection.line()->kind == LineKind::Write && line->names == selection.line()->names;
        if (line->names.empty() || isWrittenThrough || ++sharers > kMaxListed) continue;
        NoteRow row = factRow(sharers == 1 ? "shares" : "", Spans{{qText(line->names.front()) + u' ', theme().accent}} +
                                                                tupleSpans(other->shape(), other->axes));
        row.onClick = [&selection, id = line->id] { selection.choose(id); };
        section.rows.push_back(std::move(row));
    }
    if (sharers > kMaxListed)
        section.rows.push_back(factRow({}, QObject::tr("and %1 more").arg(qGrouped(sharers - kMaxListed))));
}

/// Whether an index after this expression would apply to its last part only.
bool needsParentheses(const QString& expression) {
    int depth = 0;
    for (const QChar sign : expression) {
        depth += sign == u'(' || sign == u'[' ? 1 : sign == u')' || sign == u']' ? -1 : 0;
        if (depth == 0 && QStringView(u"+-*/%<>=!&|^~").contains(sign)) return true;
    }
    return false;
}

void addBits(NoteSection& section, const Scalar& value) {
    if (!isFloat(value.dtype())) {
        const QString digits = QString::number(value.bits(), 16).rightJustified(2 * sizeOf(value.dtype()), u'0');
        section.rows.push_back(factRow("bits", "0x" + digits));
        return;
    }
    const FloatFields fields = fieldsOf(value);
    section.rows.push_back(factRow("sign", qText(fields.sign)));
    section.rows.push_back(factRow("exponent", qText(fields.exponent)));
    constexpr std::size_t kBitsToARow = 23;
    for (std::size_t first = 0; first < fields.mantissa.size(); first += kBitsToARow)
        section.rows.push_back(
            factRow(first == 0 ? "mantissa" : "", qText(fields.mantissa.substr(first, kBitsToARow))));
    section.rows.push_back(factRow("means", qText(fields.meaning)));
}

}  // namespace

QString chosenLabel(const Selection& selection) {
    const LineResultPtr& line = selection.line();
    if (!line) return {};
    const bool isNamed = !line->names.empty() && selection.tensor() == line->tensor();
    const QString label = qText(isNamed                 ? line->names.front()
                                : selection.operation() ? selection.operation()->label
                                                        : "");
    return ellipsized(label, kLongestTensorName);
}

std::vector<NoteSection> lineNotes(Selection& selection) {
    const LineResultPtr& line = selection.line();
    std::vector<NoteSection> sections;
    if (!line) return sections;
    if (line->failure)
        sections.push_back(
            {qText(nameOf(line->failure->kind)), {NoteRow::prose(qText(line->failure->message), theme().failure)}});
    if (const Tensor* tensor = selection.tensor()) addSharers(sections.emplace_back(tensorNotes(*tensor)), selection);
    if (const Operation* operation = selection.operation()) {
        NoteSection& notes = sections.emplace_back(NoteSection{QObject::tr("Notes")});
        for (const std::string& note : operation->notes) notes.say(qText(note));
    }
    return sections;
}

NoteSection statisticsNotes(const StatisticsLoader::Results& results, const std::function<void(const QString&)>& find) {
    NoteSection section{QObject::tr("Statistics")};
    if (!results.statistics) {
        section.say(results.problem.isEmpty() ? QObject::tr("Reading every cell…") : results.problem, theme().muted);
        return section;
    }
    const Statistics& statistics = *results.statistics;
    const auto addLink = [&](const QString& name, const QString& value, const QString& condition) -> NoteRow& {
        NoteRow& row = section.rows.emplace_back(factRow(name, Spans{{value, theme().accent}}));
        row.onClick = [find, condition] { find(condition); };
        return row;
    };
    if (statistics.minimum) {
        addLink("min", qText(statistics.minimum->text()), "min");
        addLink("max", qText(statistics.maximum->text()), "max");
        section.rows.push_back(factRow(
            "mean", QObject::tr("%1, std %2").arg(*statistics.mean, 0, 'g', 4).arg(*statistics.deviation, 0, 'g', 4)));
    }
    if (statistics.zeros > 0) addLink("zeros", qGrouped(statistics.zeros), "== 0");
    for (const auto& [name, count, condition] :
         {std::tuple("NaN", statistics.nans, "nan"), std::tuple("+inf", statistics.positiveInfinities, "== inf"),
          std::tuple("-inf", statistics.negativeInfinities, "== -inf")}) {
        if (count == 0) continue;
        NoteRow& row = addLink(name, qGrouped(count), condition);
        // Among finite cells, -inf is usually a mask.
        if (name[0] != '-' || statistics.finite() == 0) row.highlight = theme().failure;
    }
    if (statistics.finite() == statistics.count) section.rows.push_back(factRow("NaN, inf", QObject::tr("none")));
    return section;
}

NoteSection cellNotes(const QString& label, const Tensor& tensor, const Coordinate& coordinate) {
    const Index address = tensor.layout.addressOf(coordinate);
    const Cell cell = cellAtAddress(tensor, address);
    NoteSection section{QObject::tr("Cell"), {NoteRow::code(cellSpans(label, tensor.axes, coordinate, cell))}};
    const Index flat = flatIndexOf(coordinate, tensor.shape());
    section.rows.push_back(factRow("flat", qGrouped(flat)));
    if (tensor.plan()) {
        const BandCell place = tensor.plan()->cellOf(flat);
        section.rows.push_back(factRow("band", QObject::tr("%1, local %2").arg(place.leaf).arg(qGrouped(place.local))));
    } else {
        section.rows.push_back(factRow("address", qGrouped(address)));
    }
    if (cell.value && isComplex(tensor.dtype)) {
        for (const auto& [name, part] :
             {std::pair("real", cell.value->real()), std::pair("imag", cell.value->imaginary())}) {
            section.rows.push_back(factRow(name, qText(part.text())));
            addBits(section, part);
        }
    } else if (cell.value) {
        addBits(section, *cell.value);
    }
    if (const std::optional<FilePlace> place = filePlaceOf(tensor, address)) {
        section.rows.push_back(factRow("file", qPath(std::filesystem::path(place->path).filename())));
        section.rows.push_back(
            factRow("byte", place->byte ? qGrouped(*place->byte) : QObject::tr("none: packed or text")));
    }
    return section;
}

Spans cellSpans(const QString& label, const std::vector<AxisTag>& axes, const Coordinate& coordinate,
                const Cell& cell) {
    const Spans place = coordinate.empty()
                            ? Spans{{label}}
                            : indexSpans(needsParentheses(label) ? u'(' + label + u')' : label, coordinate, axes);
    if (cell.value) return place + Spans{{" = "}, {qText(cell.value->text()), {}, true}};
    if (cell.code == AccessCode::Outside) return place + Spans{{QObject::tr(" is out of bounds"), theme().failure}};
    return place + Spans{{QObject::tr(" has no value"), theme().muted}};
}

Spans addressSpans(const Tensor& tensor, const Coordinate& coordinate) {
    if (tensor.plan()) {
        const BandCell place = tensor.plan()->cellOf(flatIndexOf(coordinate, tensor.shape()));
        return {{QObject::tr("band %1, local %2").arg(place.leaf).arg(qGrouped(place.local))}};
    }
    Spans spans{{QObject::tr("address = %1").arg(tensor.layout.offset)}};
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        const Index stride = tensor.layout.strides[axis];
        spans.push_back({stride < 0 ? " − " : " + "});
        spans.push_back(
            {QStringLiteral("%1·%2").arg(coordinate[axis]).arg(std::abs(stride)), theme().axis(tensor.axes[axis].id)});
    }
    return spans + Spans{{QStringLiteral(" = %1").arg(tensor.layout.addressOf(coordinate))}};
}

}  // namespace stridescope
