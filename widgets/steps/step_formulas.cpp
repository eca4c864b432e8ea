#include "widgets/steps/step_formulas.h"

#include <algorithm>
#include <functional>

#include "engine/functions/functions.h"
#include "engine/stepping/narration.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// The characters of a float: as many as a line of one step has room for, and fewer where there are several.
constexpr int kEquationDigits = 13;
constexpr int kBriefDigits = 7;

QString equationText(const std::optional<Scalar>& value, int digits) {
    return value ? fittedText(*value, isFloat(value->dtype()) ? digits : 21) : "…";
}

Spans valueSpans(const Moment& moment, int participant, int digits) {
    const Access* access = moment.accessOf(participant);
    if (access == nullptr) return {{"?", theme().faint}};
    if (access->cell.code == AccessCode::Outside) return {{QObject::tr("out of bounds"), theme().failure, true}};
    const bool isChosen = participant == chosenBranch(*moment.walk, moment.step);
    return {{equationText(access->cell.value, digits), moment.isPassedOver(participant) ? theme().faint : QColor(),
             isChosen}};
}

/// Names a participant's cell at these counters. With `namesIndices`, an entry that is looked up is its index's cell.
Spans cellNameAt(const Moment& moment, int participant, const Coordinate& counters, bool namesIndices = false) {
    const Participant& accessed = moment.partOf(participant);
    const Coordinate own = accessed.cellAt(counters);
    if (own.empty()) return {{moment.labelOf(participant)}};
    const std::vector<AxisTag> axes = moment.trace().ownAxesOf(accessed);
    Spans spans{{moment.labelOf(participant) + u'['}};
    for (int axis = 0; axis < std::ssize(own); ++axis) {
        const auto lookup = std::ranges::find(accessed.port.lookups, axis, &Lookup::axis);
        if (lookup == accessed.port.lookups.end()) {
            spans.push_back({QString::number(own[axis]), theme().axis(axes[axis].id)});
        } else {
            spans = spans + (namesIndices ? cellName(moment, lookup->port)
                                          : Spans{{QString::number(own[axis]), theme().accent, true}});
        }
        spans.push_back({axis + 1 < std::ssize(own) ? "," : "]"});
    }
    return spans;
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

QString combinerName(const Formula& formula) {
    if (formula.combiner == kernels::Op::Or) return "any";
    if (formula.combiner == kernels::Op::And) return "all";
    if (!formula.findsPosition) return qText(nameOf(*formula.combiner));
    return formula.combiner == kernels::Op::Maximum ? "argmax" : "argmin";
}

/// Writes the right side of a `for` block as it was typed, with the counters' values and a term for each cell.
Spans statementWith(const Moment& moment, const LoopStatement& statement,
                    const std::function<Spans(int read)>& termOf) {
    Spans spans;
    for (const auto& [text, read, loop] : statement.text) {
        Spans part = read ? termOf(*read) : Spans{{qText(text)}};
        if (const LoopCounter* counter = loop ? &statement.counters[*loop] : nullptr)
            part = {{QString::number(counter->values.addressOf(moment.step.coordinate)), theme().axis(counter->id)}};
        const QString before = textOf(spans).trimmed();
        const bool followsOperator = !before.isEmpty() && !before.endsWith(u'(') && !before.endsWith(u',');
        spans = (read || loop) && followsOperator && textOf(part).startsWith(u'-')
                    ? spans + Spans{{"("}} + part + Spans{{")"}}
                    : spans + part;
    }
    return spans;
}

/// Writes the step's formula with one term for each read. `running` is the result so far, or empty at its first step.
Spans formulaWith(const Moment& moment, const std::function<Spans(int read)>& termOf, const Spans& running) {
    if (const recipe::Loop* loop = moment.trace().loop()) return statementWith(moment, loop->statement, termOf);
    const Formula& formula = moment.trace().formula();
    std::vector<Spans> terms;
    terms.reserve(moment.trace().reads().size());
    for (int read = 0; read < std::ssize(moment.trace().reads()); ++read) terms.push_back(termOf(read));
    Spans value = formula.op ? applied(*formula.op, terms) : terms.back();
    if (formula.findsPosition) {
        return Spans{{combinerName(formula) + u'('}} + running + Spans{{running.empty() ? "" : ", "}} + value +
               Spans{{")"}};
    }
    return running.empty() ? value : applied(*formula.combiner, {running, value});
}

/// The running result before this step, by name and by value. For a position, both are those of the extreme so far.
std::pair<Spans, Spans> runningSpans(const Moment& moment, int digits) {
    const Formula& formula = moment.trace().formula();
    if (!formula.combiner) return {};
    const Fiber fiber = moment.walk->fiberOf(moment.step.coordinate);
    const Index done = fiber.positionOf(moment.step.coordinate);
    if (done == 0) return {};
    std::optional<Scalar> before = moment.runningBefore();
    Spans name = cellNameAt(moment, moment.trace().participantCount() - 1, fiber.countersAt(done - 1));
    if (formula.findsPosition && before) {
        const Coordinate extreme = fiber.countersAt(before->toInteger());
        name = cellNameAt(moment, 0, extreme);
        before = valueAt(moment.partOf(0).tensor, extreme).value;
    }
    return {name, {{equationText(before, digits)}}};
}

/// One term of a running result: a cell, or the product of two. In a sum or a product, a negative one has brackets.
QString termText(const Moment& moment, const Coordinate& counters, bool isInfix) {
    QStringList factors;
    for (const Participant& read : moment.trace().reads()) {
        const QString text = equationText(valueAt(read.tensor, counters).value, kBriefDigits - 1);
        factors << (isInfix && text.startsWith(u'-') ? u'(' + text + u')' : text);
    }
    return factors.join(u'·');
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
    return cellNameAt(moment, participant, moment.step.coordinate);
}

std::vector<Spans> equationOf(const Moment& moment) {
    if (!moment.trace().written()) return {chained({cellName(moment, 0), valueSpans(moment, 0, kEquationDigits)})};
    const int written = moment.trace().participantCount() - 1;
    const Spans target = cellName(moment, written);
    const Spans names =
        formulaWith(moment, [&](int read) { return cellName(moment, read); }, runningSpans(moment, kBriefDigits).first);
    std::vector<Spans> fuller;
    std::vector<Spans> shorter;
    for (const int digits : {kEquationDigits, kBriefDigits}) {
        std::vector<Spans> values{formulaWith(
            moment, [&](int read) { return valueSpans(moment, read, digits); }, runningSpans(moment, digits).second)};
        // A plain copy has nothing to work out.
        if (const Spans result = valueSpans(moment, written, digits); moment.step.write) {
            if (textOf(values.front()) == textOf(result)) values.clear();
            values.push_back(result);
        }
        const Spans worked = chained(values);
        const bool isLookup = moment.partOf(0).isIndex && moment.trace().loop() == nullptr;
        if (isLookup) {
            const int picked = moment.trace().before() ? written : written - 1;
            const Spans through = cellNameAt(moment, picked, moment.step.coordinate, true);
            std::vector<Spans> links = picked == written ? std::vector{through, target} : std::vector{target, through};
            if (textOf(names) != textOf(worked)) links.push_back(names);
            links.push_back(worked);
            fuller.push_back(chained(links));
        }
        (isLookup ? shorter : fuller)
            .push_back(textOf(names) == textOf(worked) ? chained({target, worked}) : chained({target, names, worked}));
        shorter.push_back(chained({target, worked}));
    }
    fuller.insert(fuller.end(), shorter.begin(), shorter.end());
    if (moment.step.write) fuller.push_back(chained({target, valueSpans(moment, written, kEquationDigits)}));
    return fuller;
}

std::vector<Spans> termsOf(const Moment& moment) {
    const Theme& look = theme();
    const Formula& formula = moment.trace().formula();
    const Fiber fiber = moment.walk->fiberOf(moment.step.coordinate);
    const Index current = fiber.positionOf(moment.step.coordinate);
    const bool isInfix = formula.combiner == kernels::Op::Add || formula.combiner == kernels::Op::Multiply;
    const QString joint = !isInfix ? ", " : formula.combiner == kernels::Op::Add ? " + " : " · ";
    const auto listed = [&](Index first, Index end) {
        QStringList terms;
        for (Index term = first; term < end; ++term) terms << termText(moment, fiber.countersAt(term), isInfix);
        return terms;
    };
    constexpr Index kMaxTerms = 12;
    const QStringList behind = listed(std::max<Index>(current - kMaxTerms, 0), current);
    const QStringList ahead = listed(current + 1, std::min(current + kMaxTerms, fiber.length() - 1) + 1);

    std::vector<Spans> wordings;
    wordings.reserve(kMaxTerms + 1);
    for (Index others = kMaxTerms; others >= 0; --others) {
        // What is summed already gets the room first.
        QStringList done = behind.last(std::min<Index>(behind.size(), others));
        QStringList rest = ahead.first(std::min<Index>(ahead.size(), others - done.size()));
        if (done.size() < current) done.prepend("…");
        if (!rest.empty() && current + 1 + rest.size() < fiber.length()) rest << "…";
        done << QString();
        Spans spans = Spans{{isInfix ? QString() : combinerName(formula) + u'('},
                            {done.join(joint)},
                            {termText(moment, moment.step.coordinate, isInfix), look.accent, true},
                            {isInfix ? " = " : ") = "}} +
                      valueSpans(moment, moment.trace().participantCount() - 1, kBriefDigits);
        spans.back().isBold = true;
        if (!rest.empty()) spans.push_back({QObject::tr("   then %1").arg(rest.join(joint)), look.faint});
        wordings.push_back(std::move(spans));
    }
    return wordings;
}

std::vector<Spans> addressFormulaOf(const Moment& moment, int participant) {
    const Trace& trace = moment.trace();
    // A `for` block has subscripts, so its formula is that of the tensor.
    const Participant& accessed = moment.partOf(participant);
    const bool isOwn = trace.loop() != nullptr;
    const Layout layout = isOwn ? accessed.own.layout : trace.walkAt(participant, moment.step.step);
    const Coordinate counters = isOwn ? accessed.cellAt(moment.step.coordinate)
                                      : coordinateOf(trace.localStepOf(moment.step.step), layout.shape);
    const std::vector<AxisTag> axes = isOwn ? trace.ownAxesOf(accessed) : moment.walk->axes();

    Spans all{{qText(signedText(layout.offset))}};
    Spans moving = all;
    for (int axis = 0; axis < layout.rank(); ++axis) {
        const Spans term{{" + "},
                         {qGrouped(counters[axis]) + u'·' + factorText(layout.strides[axis]),
                          theme().axis(axes.end()[axis - layout.rank()].id)}};
        all = all + term;
        if (counters[axis] != 0 && layout.strides[axis] != 0) moving = moving + term;
    }
    Index address = layout.addressOf(counters);
    for (const Lookup& lookup : isOwn ? std::span<const Lookup>() : accessed.port.lookups) {
        const Index index = lookup.indexAt(counters);
        const Spans term{{" + "}, {factorText(index) + u'·' + factorText(lookup.stride), theme().accent, true}};
        all = all + term;
        moving = moving + term;
        address += index * lookup.stride;
    }
    Spans sum{{qText(signedText(address)), {}, true}};
    const Access place = trace.placeOf(participant, moment.step.coordinate);
    if (place.band && place.address != address)
        sum.push_back({QObject::tr(" → %1 in its band").arg(qGrouped(place.address))});
    const Spans name{{QObject::tr("address")}};
    if (layout.rank() == 0) return {chained({name, sum})};
    return {chained({name, all, sum}), chained({all, sum}), chained({moving, sum}), chained({name, sum})};
}

}  // namespace stridescope
