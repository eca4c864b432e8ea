#include "widgets/steps/step_formulas.h"

#include "engine/functions/functions.h"
#include "engine/stepping/narration.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kEquationDigits = 13;

QString equationText(const std::optional<Scalar>& value) {
    return value ? fittedText(*value, isFloat(value->dtype()) ? kEquationDigits : 21) : "…";
}

Spans valueSpans(const Moment& moment, int participant) {
    const Access* access = moment.accessOf(participant);
    if (access == nullptr) return {{"?", theme().faint}};
    if (access->cell.code == AccessCode::Outside) return {{QObject::tr("out of bounds"), theme().failure, true}};
    const bool isChosen = participant == chosenBranch(*moment.walk, moment.step);
    return {{equationText(access->cell.value), moment.isPassedOver(participant) ? theme().faint : QColor(), isChosen}};
}

/// Writes a kernel applied to its terms, with the sign of its operator if it has one.
Spans applied(kernels::Op op, const std::vector<Spans>& terms) {
    const Function* function = findFunction(nameOf(op));
    const QString sign = function != nullptr ? qText(function->sign) : QString();
    if (!sign.isEmpty() && terms.size() == 2) return terms[0] + Spans{{u' ' + sign + u' '}} + terms[1];
    Spans call{{(sign.isEmpty() ? qText(nameOf(op)) : sign) + u'('}};
    for (const Spans& term : terms) call = call + term + Spans{{&term == &terms.back() ? ")" : ", "}};
    return call;
}

/// Writes the step's formula with one term for each read, and `running` for the result so far.
Spans formulaWith(const Moment& moment, Spans (*termOf)(const Moment&, int), const Spans& running) {
    const Formula& formula = moment.trace().formula();
    std::vector<Spans> terms;
    terms.reserve(moment.trace().reads().size());
    for (int read = 0; read < std::ssize(moment.trace().reads()); ++read) terms.push_back(termOf(moment, read));
    const Spans value = formula.op ? applied(*formula.op, terms) : terms.front();
    // The first step starts the running result.
    return formula.combiner && moment.position > 0 ? applied(*formula.combiner, {running, value}) : value;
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
    const Port& port = moment.trace().participantAt(participant).port;
    if (port.ownShape.empty()) return {{moment.labelOf(participant)}};
    std::vector<AxisTag> axes(port.ownShape.size());
    for (std::size_t loop = 0; loop < port.ownAxes.size(); ++loop) {
        if (port.ownAxes[loop] != Port::kNoAxis) axes[port.ownAxes[loop]] = moment.walk->axes()[loop];
    }
    Spans spans = indexSpans(moment.labelOf(participant), port.ownCoordinate(moment.step.coordinate), axes);
    for (Span& span : spans) span.text = span.text == ", " ? "," : span.text;
    return spans;
}

std::vector<Spans> equationOf(const Moment& moment) {
    if (!moment.trace().written()) return {chained({cellName(moment, 0), valueSpans(moment, 0)})};
    const int written = moment.trace().participantCount() - 1;
    const Spans target = cellName(moment, written);
    const Spans names = formulaWith(moment, cellName, target);
    const Spans values = formulaWith(moment, valueSpans, {{equationText(moment.runningBefore())}});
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
