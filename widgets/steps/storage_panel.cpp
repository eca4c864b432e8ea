#include "widgets/steps/storage_panel.h"

#include <QGridLayout>
#include <numeric>

#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"
#include "widgets/steps/step_formulas.h"

namespace stridescope {

StoragePanel::StoragePanel(Selection& selection, QWidget* parent) : QWidget(parent), selection_(selection) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    for (SpanLine* formula : {formula_, largeFormula_}) formula->setAccessibleName(tr("Address formula"));
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addWidget(title_, 0, 0);
    grid->addWidget(formula_, 0, 1);
    grid->addWidget(strip_, 1, 0, 1, 2);
    grid->addWidget(largeFormula_, 2, 0, 1, 2);
    largeFormula_->hide();
    grid->setColumnStretch(0, 2);
    grid->setColumnStretch(1, 3);
    strip_->setReader([this](Index address) { return cellAt(address); });
    strip_->setStyler([this](Index address) { return styleAt(address); });
}

void StoragePanel::display(const Moment& moment, int participant) {
    moment_ = moment;
    participant_ = participant;
    if (!moment.walk) return strip_->setTensor(nullptr);
    place_ = moment.trace().placeOf(participant, moment.step.coordinate);
    if (place_.band) {
        strip_->setLeaf(moment.tensorOf(participant), {moment.partOf(participant).port.bands->elementsOf(*place_.band),
                                                       [this](Index local) { return storageAddressOf(local); },
                                                       [this](Index address) { return stripAddressOf(address); }});
    } else {
        strip_->setTensor(&moment.tensorOf(participant));
    }
    strip_->follow(place_.address);
    std::vector<StorageStrip::Mark> marks;
    if (moment.accessOf(participant) != nullptr) marks.push_back({place_.address, moment.markOf(participant)});
    strip_->setMarks(std::move(marks));
    strip_->setArcs(arcs());
    title_->setWordings(titles());
    (formula_->isHidden() ? largeFormula_ : formula_)->setWordings(addressFormulaOf(moment, participant));
}

void StoragePanel::setPlain(bool isPlain) {
    formula_->setVisible(!isPlain);
    largeFormula_->setVisible(isPlain);
    auto* grid = static_cast<QGridLayout*>(layout());
    grid->setColumnStretch(1, isPlain ? 0 : 3);
    grid->setVerticalSpacing(isPlain ? theme().px(8) : 0);
}

bool StoragePanel::isInPlace() const {
    const Participant& participant = moment_.partOf(participant_);
    return participant.tensor.plan() || participant.port.bands == participant.tensor.node->plan();
}

Index StoragePanel::storageAddressOf(Index address) const {
    if (!place_.band) return address;
    const Participant& participant = moment_.partOf(participant_);
    const Index flat = participant.port.bands->flatIndexOf({*place_.band, address});
    return isInPlace() ? flat : participant.tensor.layout.addressAt(flat);
}

std::optional<Index> StoragePanel::stripAddressOf(Index storageAddress) const {
    const Tensor& tensor = moment_.tensorOf(participant_);
    const BandPlanPtr& plan = moment_.partOf(participant_).port.bands;
    Index flat = storageAddress;
    if (!isInPlace()) {
        const std::vector<Coordinate> found = tensor.layout.coordinatesAt(storageAddress);
        flat = found.empty() ? -1 : flatIndexOf(found.front(), tensor.shape());
    }
    if (flat < 0 || flat >= plan->geometry().rows() * plan->geometry().rowElements()) return std::nullopt;
    const BandCell cell = plan->cellOf(flat);
    return cell.leaf == place_.band ? std::optional(cell.local) : std::nullopt;
}

Cell StoragePanel::cellAt(Index address) const {
    const Walk& walk = *moment_.walk;
    const Tensor& tensor = moment_.tensorOf(participant_);
    address = storageAddressOf(address);
    if (!walk.isWritten(participant_) && !moment_.partOf(participant_).isTarget) return cellAtAddress(tensor, address);
    return walk.replayed(address, moment_.doneBy(walk.trace().participantCount() - 1));
}

CellStyle StoragePanel::styleAt(Index address) const {
    const Walk& walk = *moment_.walk;
    if (const auto& result = walk.trace().written();
        walk.trace().formula().combiner && !result->isAccumulator && !walk.isWritten(participant_)) {
        // As in the grids, the cells of this step's running result stand out.
        const Fiber fiber = walk.fiberOf(moment_.step.coordinate);
        const Layout cells = fiber.partOf(moment_.partOf(participant_).port.layout);
        const std::vector<Coordinate> found = cells.coordinatesAt(address);
        if (found.empty()) return {{}, theme().muted};
        const bool isDone =
            walk.positionOf(fiber.countersAt(flatIndexOf(found.front(), cells.shape))) < moment_.doneBy(participant_);
        return {theme().tint(theme().read, isDone ? 0.32 : 0.12)};
    }
    const std::optional<Index> visit = walk.firstVisit(participant_, storageAddressOf(address), moment_.step.step);
    if (!visit) return {{}, theme().faint};
    if (*visit < moment_.doneBy(participant_)) return {theme().tint(moment_.colourOf(participant_))};
    return moment_.walk->isWritten(participant_) ? moment_.unwrittenStyle() : CellStyle();
}

std::vector<StorageStrip::Arc> StoragePanel::arcs() const {
    const Walk& walk = *moment_.walk;
    const QColor colour = moment_.colourOf(participant_);
    const auto addressAt = [&](Index position) -> std::optional<Index> {
        if (position < 0 || position >= walk.length()) return std::nullopt;
        if (walk.trace().participantAt(participant_, walk.stepAt(position)).own.node !=
            moment_.partOf(participant_).own.node)
            return std::nullopt;
        const Access other = walk.trace().placeOf(participant_, walk.coordinateAt(position));
        return other.band == place_.band ? std::optional(other.address) : std::nullopt;
    };
    std::vector<StorageStrip::Arc> arcs;
    if (const auto before = addressAt(moment_.position - 1)) arcs.push_back({*before, place_.address, colour});
    const std::optional<Index> after = addressAt(moment_.position + 1);
    if (!after) return arcs;

    std::vector<Index> moves = cursorMoves(walk.trace().cursorAt(participant_, moment_.step.step));
    const Index jump = *after - place_.address;
    if (walk.run() || !walk.isStrided(participant_) || moves.size() > 4 ||
        std::reduce(moves.begin(), moves.end()) != jump)
        moves = {jump};
    QString label = tr("next:");
    for (const Index move : moves) label += (move < 0 ? " " : " +") + qText(signedText(move));
    arcs.push_back({place_.address, *after, colour, true, label});
    return arcs;
}

std::vector<Spans> StoragePanel::titles() const {
    const Participant& participant = moment_.partOf(participant_);
    const QString label = moment_.labelOf(participant_);
    if (participant.isAccumulator) return {{{tr("Running result · in a register"), theme().muted}}};
    const std::string owner = selection_.evaluation()->ownerOf(participant.tensor.storageId());
    const QString name =
        place_.band ? tr("Band %1 of %2").arg(QString::number(*place_.band), label) : tr("Storage of %1").arg(label);
    QString remark;
    if (moment_.isFused(participant_)) {
        remark = tr(" (fused: never made)");
    } else if (place_.band && participant.port.bands != participant.tensor.node->plan()) {
        remark = tr(" (aligned)");
    } else if (!owner.empty() && owner != participant.label) {
        remark = tr(" (shared with %1)").arg(qText(owner));
    }
    const bool writes = moment_.walk->isWritten(participant_);
    const bool isPlain = formula_->isHidden();
    const QString verb = isPlain || moment_.trace().loop() != nullptr ? (writes ? tr(" · write") : tr(" · read"))
                         : writes                                     ? tr(" · scatter")
                                                                      : tr(" · gather");
    return {{{name + remark + verb, theme().muted}}, {{name + verb, theme().muted}}, {{label + verb, theme().muted}}};
}

}  // namespace stridescope
