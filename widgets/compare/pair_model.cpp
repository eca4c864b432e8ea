#include "widgets/compare/pair_model.h"

#include "engine/compare/pairing/pair_up.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

/// The work off the GUI thread.
struct PairModel::Scan {
    using Listing = Result<std::shared_ptr<const PairListing>>;
    using RowReport = std::pair<int, Result<PairReport>>;
    /// The text is the progress.
    using News = std::variant<QString, Listing, RowReport, DriftFindings>;
    using Publish = std::function<void(News)>;

    std::array<Opener, 2> openers;
    CompareOptions options;
    bool allowsRounding = false;

    void operator()(RunControl& control, const Publish& publish) const {
        const Listing listing = list(control, publish);
        publish(listing);
        if (!listing) return;
        allowsRounding ? judge(**listing, control, publish) : compare(**listing, control, publish);
    }

    static TensorProgress progressOf(const QString& text, const Publish& publish) {
        return [text, &publish](std::size_t done, std::size_t total) { publish(text.arg(done).arg(total)); };
    }

    Listing list(RunControl& control, const Publish& publish) const {
        auto listing = std::make_shared<PairListing>();
        for (const int side : {0, 1}) listing->sides[side] = TRY(openers[side](control));
        listing->pairing =
            TRY(pairUp(listing->sides[0], listing->sides[1], allowsRounding ? options.rules.forDrift() : options.rules,
                       control, progressOf(tr("Pairing by values: %1 of %2…"), publish)));
        return listing;
    }

    void compare(const PairListing& listing, RunControl& control, const Publish& publish) const {
        const std::vector<Pairing::Pair>& pairs = listing.pairing.pairs;
        for (int row = 0; pairs.size() > 1 && row < std::ssize(pairs) && !control.isCancelled(); ++row) {
            Result<PairReport> report =
                reportOn(listing.sides[0], listing.sides[1], pairs[row], options.tolerance, control);
            if (report) report->dropAxes();
            publish(RowReport(row, std::move(report)));
        }
    }

    void judge(const PairListing& listing, RunControl& control, const Publish& publish) const {
        const Result<Drift> drift = driftOf(listing.sides[0], listing.sides[1], listing.pairing, options.precision,
                                            control, progressOf(tr("Measuring the errors: %1 of %2…"), publish));
        if (drift) publish(DriftFindings{*drift, textOf(*drift, listing.sides[0], listing.pairing)});
    }
};

void PairModel::start(std::array<Opener, 2> openers, const CompareOptions& options, bool allowsRounding) {
    clear();
    tolerance_ = options.tolerance;
    allowsRounding_ = allowsRounding;
    job_.startReporting<Scan::News>(Scan{std::move(openers), options, allowsRounding}, [this](Scan::News news) {
        if (const auto* listing = std::get_if<Scan::Listing>(&news)) return take(*listing);
        if (auto* report = std::get_if<Scan::RowReport>(&news))
            return setReport(report->first, std::move(report->second));
        if (auto* findings = std::get_if<DriftFindings>(&news)) {
            drift_ = std::move(*findings);
            if (pairCount() > 0) Q_EMIT dataChanged(index(0, NameColumn), index(pairCount() - 1, ResultColumn));
            Q_EMIT judged();
            return;
        }
        progress_ = std::get<QString>(news);
        Q_EMIT progressed();
    });
}

void PairModel::take(const Result<std::shared_ptr<const PairListing>>& listing) {
    beginResetModel();
    listing_ = listing.value_or(nullptr);
    if (!listing) failure_ = listing.error();
    reports_.resize(listing_ ? listing_->pairing.pairs.size() : 0);
    endResetModel();
    Q_EMIT listed();
}

void PairModel::clear() {
    job_.cancel();
    beginResetModel();
    listing_.reset();
    failure_.reset();
    reports_.clear();
    drift_.reset();
    progress_ = tr("Opening…");
    compared_ = differing_ = unreadable_ = 0;
    endResetModel();
}

void PairModel::setReport(int row, Result<PairReport> report) {
    if (reports_[row]) return;
    ++compared_;
    if (!report) ++unreadable_;
    if (report && !report->isEqual()) ++differing_;
    reports_[row] = std::move(report);
    Q_EMIT dataChanged(index(row, NameColumn), index(row, ResultColumn));
    Q_EMIT compared(row);
}

const Pairing::Pair* PairModel::pairAt(int row) const {
    return row >= 0 && row < pairCount() ? &listing_->pairing.pairs[row] : nullptr;
}

const Result<PairReport>* PairModel::reportAt(int row) const {
    return pairAt(row) && reports_[row] ? &*reports_[row] : nullptr;
}

const DriftPoint* PairModel::pointAt(int row) const {
    return pairAt(row) && drift_ ? &drift_->drift.points[row] : nullptr;
}

ToleranceChoice PairModel::toleranceAt(int row) const {
    const DriftPoint* point = pointAt(row);
    if (point == nullptr || !point->measured) return tolerance_;
    const auto toTwoDigits = [](double value) { return QString::number(value, 'g', 2).toDouble(); };
    return {toTwoDigits(point->limit), toTwoDigits(point->limit * point->measured->sizes[0])};
}

bool PairModel::isOnlyInSuspect(int row) const {
    return row >= pairCount() + std::ssize(listing_->pairing.onlyInReference);
}

std::string PairModel::nameAt(int row) const {
    const Pairing& pairing = listing_->pairing;
    if (const Pairing::Pair* pair = pairAt(row)) {
        const PairedView part{pair->referenceView.whole, pair->referenceView.part};
        return part.code(listing_->sides[0].names[pair->reference]);
    }
    const std::size_t unpaired = row - pairCount();
    return isOnlyInSuspect(row)
               ? listing_->sides[1].names[pairing.onlyInSuspect[unpaired - pairing.onlyInReference.size()]]
               : listing_->sides[0].names[pairing.onlyInReference[unpaired]];
}

bool PairModel::differs(int row) const {
    if (const DriftPoint* point = pointAt(row))
        return point->measured && point->verdict != DriftVerdict::Identical && point->verdict != DriftVerdict::Rounding;
    const Result<PairReport>* report = reportAt(row);
    return report && *report && !(*report)->isEqual();
}

std::optional<int> PairModel::nextDifference(int row, int step) const {
    if (!drift_ && differing_ == 0) return std::nullopt;
    for (row = std::min(row, pairCount()) + step; pairAt(row); row += step) {
        if (differs(row)) return row;
    }
    return std::nullopt;
}

QString PairModel::summary() const {
    const QString pairs = qCount(pairCount(), "pair");
    QString text = pairCount() == 0  ? tr("Nothing pairs.")
                   : allowsRounding_ ? pairs + u'.'
                   : !isComplete()   ? tr("Compared %1 of %2…").arg(qGrouped(compared_), pairs)
                   : differing_ == 0 ? tr("No difference in %1.").arg(qCount(compared_ - unreadable_, "pair"))
                   : differing_ == 1 ? tr("1 of %1 differs.").arg(pairs)
                                     : tr("%1 of %2 differ.").arg(qGrouped(differing_), pairs);
    if (unreadable_ > 0) text += tr(" %1 cannot be read.").arg(qGrouped(unreadable_));
    if (const int unpaired = rowCount() - pairCount(); unpaired > 0)
        text += tr(" %1 no partner.").arg(qText(countText(unpaired, "tensor has", "tensors have")));
    if (const Index guesses = std::ranges::count(listing_->pairing.pairs, PairedBy::Guess, &Pairing::Pair::by))
        text += tr(" ? marks %1.").arg(qCount(guesses, "guessed partner"));
    return text;
}

int PairModel::rowCount(const QModelIndex& parent) const {
    if (parent.isValid() || !listing_) return 0;
    return pairCount() +
           static_cast<int>(listing_->pairing.onlyInReference.size() + listing_->pairing.onlyInSuspect.size());
}

QString PairModel::errorTextAt(int row) const {
    const Result<PairReport>* report = reportAt(row);
    const DriftPoint* point = pointAt(row);
    QString text;
    if (report && *report && (*report)->comparison)
        text = qText(relativeErrorText((*report)->comparison->relativeL2()));
    if (point && point->measured && !point->measured->shapesDiffer) text = qText(relativeErrorText(point->error()));
    return pairAt(row) && pairAt(row)->by == PairedBy::Guess ? "? " + text : text;
}

QString PairModel::resultText(int row) const {
    if (row >= pairCount()) return isOnlyInSuspect(row) ? tr("extra") : tr("missing");
    if (const DriftPoint* point = pointAt(row)) {
        const char* sign = point->verdict == DriftVerdict::FirstFault ? "✗ "
                           : point->measured && !differs(row)         ? "✓ "
                                                                      : "";
        return sign + qText(verdictText(point->verdict));
    }
    if (!reportAt(row)) return QStringLiteral("…");
    if (!*reportAt(row)) return tr("unreadable");
    const PairReport& report = **reportAt(row);
    if (report.isEqual()) return "✓ " + qText(outcomeText(report));
    if (!report.diagnosis.fixes.empty())
        return report.diagnosis.fixes[0].moves.empty() ? tr("✗ factor") : tr("✗ layout");
    if (!report.explanations.empty()) return tr("✗ explained");
    if (!report.comparison) return tr("✗ shape");
    return report.comparison->nonFiniteMismatches > 0 ? tr("✗ NaN/inf") : tr("✗ values");
}

QColor PairModel::colourAt(const QModelIndex& index) const {
    const DriftPoint* point = pointAt(index.row());
    const Result<PairReport>* report = reportAt(index.row());
    if (point ? differs(index.row()) && point->verdict != DriftVerdict::FirstFault : !report) return theme().muted;
    if (differs(index.row()) || (point ? !point->measured : !*report)) return theme().failure;
    return index.column() == ResultColumn ? theme().success : theme().ink;
}

QString PairModel::toolTipAt(int row) const {
    std::string text = nameAt(row);
    if (const Pairing::Pair* pair = pairAt(row)) {
        const std::string partner = pair->suspectView.code(listing_->sides[1].names[pair->suspect]);
        if (partner != text) text += "\nagainst " + partner;
    }
    if (const Result<PairReport>* report = reportAt(row))
        text += "\n" + (*report ? findingText(**report) : report->error().message);
    return plainToolTip(qText(text));
}

QVariant PairModel::data(const QModelIndex& index, int role) const {
    const int row = index.row();
    switch (role) {
        case Qt::DisplayRole:
            return index.column() == NameColumn    ? qText(nameAt(row))
                   : index.column() == ErrorColumn ? errorTextAt(row)
                                                   : resultText(row);
        case Qt::TextAlignmentRole:
            return static_cast<int>(Qt::AlignVCenter |
                                    (index.column() == ErrorColumn ? Qt::AlignRight : Qt::AlignLeft));
        case Qt::ForegroundRole: return colourAt(index);
        case Qt::ToolTipRole: return toolTipAt(row);
        default: return {};
    }
}

}  // namespace stridescope
