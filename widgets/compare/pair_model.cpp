#include "widgets/compare/pair_model.h"

#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

using ListingOrFailure = Result<std::shared_ptr<const PairListing>>;
using ScanNews = std::variant<ListingOrFailure, std::pair<int, Result<PairReport>>>;

ListingOrFailure listPairs(const std::array<PairModel::Opener, 2>& openers, const PairingRules& rules,
                           const ToleranceChoice& tolerance, RunControl& control) {
    auto listing = std::make_shared<PairListing>();
    for (const int side : {0, 1}) listing->sides[side] = TRY(openers[side](control));
    listing->pairing = pairByName(listing->sides[0].names, listing->sides[1].names, rules);
    listing->suggestion = suggestRenaming(listing->sides[0].names, listing->sides[1].names, rules);
    listing->tolerance = tolerance;
    return listing;
}

}  // namespace

void PairModel::start(std::array<Opener, 2> openers, PairingRules rules, ToleranceChoice tolerance) {
    clear();
    const auto scan = [openers = std::move(openers), rules = std::move(rules), tolerance](
                          RunControl& control, const std::function<void(ScanNews)>& publish) {
        const ListingOrFailure listing = listPairs(openers, rules, tolerance, control);
        publish(listing);
        if (!listing || (*listing)->pairing.pairs.size() == 1) return;
        const auto& [references, suspects] = (*listing)->sides;
        int row = 0;
        for (const Pairing::Pair& pair : (*listing)->pairing.pairs) {
            if (control.isCancelled()) return;
            Result<PairReport> report = reportOn(references, suspects, pair, tolerance, control);
            if (report) report->dropAxes();
            publish(std::pair(row++, std::move(report)));
        }
    };
    job_.startReporting<ScanNews>(scan, [this](ScanNews news) {
        if (auto* report = std::get_if<1>(&news)) return setReport(report->first, std::move(report->second));
        const ListingOrFailure& listing = std::get<0>(news);
        beginResetModel();
        listing_ = listing.value_or(nullptr);
        if (!listing) failure_ = listing.error();
        reports_.resize(listing_ ? listing_->pairing.pairs.size() : 0);
        endResetModel();
        Q_EMIT listed();
    });
}

void PairModel::clear() {
    job_.cancel();
    beginResetModel();
    listing_.reset();
    failure_.reset();
    reports_.clear();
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

const Result<PairReport>* PairModel::reportAt(int row) const {
    return row >= 0 && row < pairCount() && reports_[row] ? &*reports_[row] : nullptr;
}

bool PairModel::isOnlyInSuspect(int row) const {
    return row >= pairCount() + std::ssize(listing_->pairing.onlyInReference);
}

std::string PairModel::nameAt(int row) const {
    const Pairing& pairing = listing_->pairing;
    if (row < pairCount()) return listing_->sides[0].names[pairing.pairs[row].reference];
    const std::size_t unpaired = row - pairCount();
    return isOnlyInSuspect(row)
               ? listing_->sides[1].names[pairing.onlyInSuspect[unpaired - pairing.onlyInReference.size()]]
               : listing_->sides[0].names[pairing.onlyInReference[unpaired]];
}

std::optional<int> PairModel::nextDifference(int row, int step) const {
    for (row = std::min(row, pairCount()) + step; differing_ > 0 && row >= 0 && row < pairCount(); row += step) {
        const Result<PairReport>* report = reportAt(row);
        if (report && *report && !(*report)->isEqual()) return row;
    }
    return std::nullopt;
}

QString PairModel::summary() const {
    const QString pairs = qText(countText(pairCount(), "pair"));
    QString text = !isComplete()      ? tr("Compared %1 of %2…").arg(qGrouped(compared_), pairs)
                   : pairCount() == 0 ? tr("No names pair.")
                   : differing_ == 0 ? tr("No difference in %1.").arg(qText(countText(compared_ - unreadable_, "pair")))
                   : differing_ == 1 ? tr("1 of %1 differs.").arg(pairs)
                                     : tr("%1 of %2 differ.").arg(qGrouped(differing_), pairs);
    if (unreadable_ > 0) text += tr(" %1 cannot be read.").arg(qGrouped(unreadable_));
    if (const int unpaired = rowCount() - pairCount(); unpaired > 0)
        text += tr(" %1 no partner.").arg(qText(countText(unpaired, "tensor has", "tensors have")));
    return text;
}

int PairModel::rowCount(const QModelIndex& parent) const {
    if (parent.isValid() || !listing_) return 0;
    return pairCount() +
           static_cast<int>(listing_->pairing.onlyInReference.size() + listing_->pairing.onlyInSuspect.size());
}

QString PairModel::resultText(int row) const {
    if (row >= pairCount()) return isOnlyInSuspect(row) ? tr("extra") : tr("missing");
    if (!reportAt(row)) return QStringLiteral("…");
    if (!*reportAt(row)) return tr("unreadable");
    const PairReport& report = **reportAt(row);
    if (report.isEqual()) return tr("✓ equal");
    if (!report.diagnosis.fixes.empty())
        return report.diagnosis.fixes[0].moves.empty() ? tr("✗ factor") : tr("✗ layout");
    if (report.looseFix) return report.looseFix->fix.moves.empty() ? tr("≈ factor") : tr("≈ layout");
    if (!report.comparison) return tr("✗ shape");
    return report.comparison->nonFiniteMismatches > 0 ? tr("✗ NaN/inf") : tr("✗ values");
}

QVariant PairModel::data(const QModelIndex& index, int role) const {
    const int row = index.row();
    const Result<PairReport>* report = reportAt(row);
    switch (role) {
        case Qt::DisplayRole: return index.column() == NameColumn ? qText(nameAt(row)) : resultText(row);
        case Qt::ForegroundRole:
            if (!report) return theme().muted;
            if (!*report || !(*report)->isEqual()) return theme().failure;
            return index.column() == NameColumn ? theme().ink : theme().success;
        case Qt::ToolTipRole:
            return plainToolTip(qText(
                nameAt(row) + (!report ? "" : "\n" + (*report ? findingText(**report) : report->error().message))));
        default: return {};
    }
}

}  // namespace stridescope
