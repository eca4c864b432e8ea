#include "widgets/cache/miss_curves.h"

#include <algorithm>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

QString measuredText(double ns, bool wasInterpreted) {
    return qText(durationText(ns)) + (wasInterpreted ? QObject::tr(", interpreted") : QString());
}

QString timeTextOf(const CacheRunner& runner, WalkOrder order) {
    if (runner.isTiming()) return QObject::tr("timing…");
    if (!runner.times() || !*runner.times()) return QObject::tr("not timed");
    const OrderTimes& times = **runner.times();
    return measuredText(order == WalkOrder::AsRun ? times.runNs : times.writtenNs, isInterpreted(runner.operation()));
}

/// Where both orders are the same, the written one stands for them.
WalkOrder distinctOrder(const CacheRunner& runner, WalkOrder which) {
    return runner.hasRunOrder() ? which : WalkOrder::AsWritten;
}

}  // namespace

QString MissCurve::missesText() const {
    return (isWhole ? "" : "≥ ") + qGrouped(misses());
}

QPen MissCurve::pen() const {
    const Theme& look = theme();
    if (role == Role::Current) return {look.ink, 2.8 * look.scale, Qt::SolidLine, Qt::FlatCap};
    if (role == Role::OtherOrder) return {look.accent, 2 * look.scale, Qt::DashLine, Qt::FlatCap};
    // The first three colours are those of the loops.
    return {look.axis(3 + colourNumber % 5), 1.7 * look.scale, Qt::SolidLine, Qt::FlatCap};
}

MissCurve curveOfTrial(const Trial& trial) {
    return {.label = qText(trial.variant.label),
            .points = trial.curve,
            .isWhole = trial.isWhole,
            .time = trial.ns ? measuredText(*trial.ns, trial.isInterpreted) : QObject::tr("not timed"),
            .block = qText(trial.variant.text)};
}

void addTrials(std::vector<MissCurve>& curves, const SweepRunner& sweep) {
    int colourNumber = 0;
    for (const Trial& trial : sweep.trials()) {
        if (!trial.refusal.empty()) continue;
        MissCurve tried = curveOfTrial(trial);
        const auto same = std::ranges::find_if(curves, [&](const MissCurve& curve) {
            return curve.role == MissCurve::Role::Current
                       ? sweep.isCurrent(trial)
                       : curve.label == tried.label && curve.misses() == tried.misses();
        });
        if (same == curves.end() || same->role == MissCurve::Role::Kept) tried.colourNumber = colourNumber++;
        if (same == curves.end()) {
            curves.push_back(std::move(tried));
            continue;
        }
        tried.role = same->role;
        tried.pin = same->pin;
        *same = std::move(tried);
    }
}

void PinnedCurves::pin(const CacheRunner& runner, WalkOrder which, const QString& label) {
    which = distinctOrder(runner, which);
    if (pins_.size() == kMaxPins) pins_.erase(pins_.begin());
    const auto isTaken = [&](const QString& name) {
        return std::ranges::any_of(
            pins_, [&](const Pin& held) { return held.curve.label == name && held.geometry == runner.geometry(); });
    };
    QString unique = label;
    for (int number = 2; isTaken(unique); ++number)
        unique = QStringLiteral("%1 (%2)").arg(label, QString::number(number));
    ++lastPin_;
    pins_.push_back(
        {{.label = unique, .points = runner.run(which)->curve, .pin = lastPin_, .colourNumber = lastPin_ - 1},
         runner.geometry(),
         runner.sharedOrder(which)});
}

bool PinnedCurves::isPinned(const CacheRunner& runner, WalkOrder which) const {
    return std::ranges::any_of(
        pins_, [&](const Pin& held) { return held.order.lock() == runner.sharedOrder(distinctOrder(runner, which)); });
}

void PinnedCurves::remove(int pin) {
    std::erase_if(pins_, [pin](const Pin& held) { return held.curve.pin == pin; });
}

std::vector<MissCurve> PinnedCurves::curvesWith(const CacheRunner& runner, WalkOrder current) {
    std::vector<MissCurve> curves;
    for (const WalkOrder which : {WalkOrder::AsWritten, WalkOrder::AsRun}) {
        const CacheRun* run = runner.run(which);
        if (run == nullptr || distinctOrder(runner, which) != which) continue;
        MissCurve curve{
            runner.nameOf(which),
            which == distinctOrder(runner, current) ? MissCurve::Role::Current : MissCurve::Role::OtherOrder,
            run->curve, run->steps() == runner.order(which).steps(), timeTextOf(runner, which)};
        for (Pin& held : pins_) {
            if (held.order.lock() != runner.sharedOrder(which)) continue;
            held.curve.points = curve.points;
            held.curve.isWhole = curve.isWhole;
            held.curve.time = runner.isTiming() ? QObject::tr("not timed") : curve.time;
            curve.pin = held.curve.pin;
        }
        curves.push_back(std::move(curve));
    }
    for (const Pin& held : pins_) {
        if (std::ranges::count(curves, held.curve.pin, &MissCurve::pin) > 0) continue;
        curves.push_back(held.curve);
        if (const CacheGeometry& cache = held.geometry; cache != runner.geometry()) {
            curves.back().label += QStringLiteral(" in %1,%2,%3").arg(cache.bytes).arg(cache.lineBytes).arg(cache.ways);
        }
    }
    return curves;
}

}  // namespace stridescope
