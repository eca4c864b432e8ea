#include "widgets/steps/step_formulas.h"

#include "engine/functions/functions.h"
#include "engine/stepping/narration.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kEquationDigits = 13;

Spans valueSpans(const Moment& moment, int participant) {
    const Access* access = moment.accessOf(participant);
    if (access == nullptr) return {{"?", theme().faint}};
    if (access->cell.code == AccessCode::Outside) return {{"code 8", theme().failure, true}};
    const std::optional<Scalar>& value = access->cell.value;
    const QString text = value ? fittedText(*value, isFloat(value->dtype()) ? kEquationDigits : 21) : "…";
    const std::optional<int> branch = chosenBranch(*moment.walk, moment.step);
    const bool isBranch = branch && (participant == 1 || participant == 2);
    return {{text, isBranch && participant != branch ? theme().faint : QColor(), participant == branch}};
}

/// The operation, applied to one term for each read.
Spans appliedTo(const Moment& moment, Spans (*termOf)(const Moment&, int)) {
    const Operation& operation = moment.walk->operation();
    const int reads = static_cast<int>(moment.trace().reads().size());
    const auto* pointwise = operation.result->node->as<recipe::Pointwise>();
    if (pointwise == nullptr || !pointwise->op) return termOf(moment, 0);

    // By the kernel's name, since `masked_fill` runs as a select and a one-sided `clamp` as a maximum.
    const std::string_view name = nameOf(*pointwise->op);
    const Function* function = findFunction(name);
    const QString sign = function != nullptr ? qText(function->sign) : QString();
    if (!sign.isEmpty() && reads == 1) return Spans{{sign + u'('}} + termOf(moment, 0) + Spans{{")"}};
    if (!sign.isEmpty()) return termOf(moment, 0) + Spans{{u' ' + sign + u' '}} + termOf(moment, 1);
    Spans call{{qText(name) + u'('}};
    for (int read = 0; read < reads; ++read)
        call = call + termOf(moment, read) + Spans{{read + 1 < reads ? ", " : ")"}};
    return call;
}

Spans chained(const std::vector<Spans>& sides) {
    Spans chain;
    for (const Spans& side : sides) chain = chain.empty() ? side : chain + Spans{{" = "}} + side;
    return chain;
}

QString factorText(Index stride) {
    const QString text = qText(signedText(stride));
    return stride < 0 ? u'(' + text + u')' : text;
}

}  // namespace

Spans cellName(const Moment& moment, int participant) {
    const Coordinate own = moment.walk->ownCoordinate(participant, moment.step.coordinate);
    if (own.empty()) return {{moment.labelOf(participant)}};
    const std::vector<AxisTag>& axes = moment.walk->axes();
    Spans spans = indexSpans(moment.labelOf(participant), own, {axes.end() - std::ssize(own), axes.end()});
    for (Span& span : spans) span.text = span.text == ", " ? "," : span.text;
    return spans;
}

std::vector<Spans> equationOf(const Moment& moment) {
    const Operation& operation = moment.walk->operation();
    if (!moment.trace().written()) {
        const Spans read = chained({cellName(moment, 0), valueSpans(moment, 0)});
        if (operation.kind != OperationKind::Reduction) return {read};
        const Cell total = valueAtFlat(*operation.result, 0);
        const QString outcome = total.value ? " = " + fittedText(*total.value, kEquationDigits) : QString();
        const QString whole = QStringLiteral("%1(%2)%3").arg(qText(operation.name), moment.labelOf(0), outcome);
        return {read + Spans{{QObject::tr(" goes into ") + whole, theme().muted}}, read};
    }
    const int written = moment.trace().participantCount() - 1;
    const Spans target = cellName(moment, written);
    const Spans names = appliedTo(moment, cellName);
    const Spans values = appliedTo(moment, valueSpans);
    const Spans result = valueSpans(moment, written);
    if (!moment.step.write) return {chained({target, names, values}), chained({target, values})};
    // A plain copy has nothing to work out.
    if (textOf(values) == textOf(result)) {
        const Spans brief = chained({target, result});
        return {textOf(names) == textOf(result) ? brief : chained({target, names, result}), brief};
    }
    return {chained({target, names, values, result}), chained({target, values, result}), chained({target, result})};
}

std::vector<Spans> addressFormulaOf(const Moment& moment, int participant) {
    const Trace& trace = moment.trace();
    const Layout layout = trace.walkAt(participant, moment.step.step);
    const Index local = trace.plan() ? trace.plan()->cellAtStep(moment.step.step).local : moment.step.step;
    const Coordinate counters = coordinateOf(local, layout.shape);
    const std::vector<AxisTag>& axes = moment.walk->axes();

    Spans all{{qText(signedText(layout.offset))}};
    Spans moving = all;
    for (int axis = 0; axis < layout.rank(); ++axis) {
        const Spans term{{" + "},
                         {qGrouped(counters[axis]) + u'·' + factorText(layout.strides[axis]),
                          theme().axis(axes.end()[axis - layout.rank()].id)}};
        all = all + term;
        if (counters[axis] != 0 && layout.strides[axis] != 0) moving = moving + term;
    }
    const Index address = layout.addressOf(counters);
    Spans sum{{qText(signedText(address)), {}, true}};
    const Access place = trace.placeOf(participant, moment.step.coordinate);
    if (place.band && place.address != address)
        sum.push_back({QObject::tr(" → %1 in its band").arg(qGrouped(place.address))});
    const Spans name{{QObject::tr("address")}};
    if (layout.rank() == 0) return {chained({name, sum})};
    return {chained({name, all, sum}), chained({all, sum}), chained({moving, sum}), chained({name, sum})};
}

}  // namespace stridescope
