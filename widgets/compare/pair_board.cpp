#include "widgets/compare/pair_board.h"

#include <QSplitter>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/compare/axis_error_charts.h"
#include "widgets/compare/compare_inspector.h"
#include "widgets/compare/drift_banner.h"
#include "widgets/compare/drift_plot.h"
#include "widgets/compare/pair_finding.h"
#include "widgets/compare/pair_list.h"
#include "widgets/compare/pair_pictures.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {
namespace {

/// "float32 against bfloat16", by what the values show. Empty if they show nothing.
QString precisionsOf(const DriftPoint* point) {
    if (point == nullptr || !point->measured || point->measured->isIdentical()) return {};
    const auto [reference, suspect] = point->measured->precisions;
    if (!reference || !suspect || reference == suspect) return {};
    return QObject::tr("%1 against %2").arg(qText(nameOf(*reference)), qText(nameOf(*suspect)));
}

std::vector<Index> positionsOf(const ErrorPlace& place) {
    constexpr Index kMaxMarked = 4096;
    std::vector<Index> positions;
    for (const auto& [first, end] : place.runs) {
        for (Index at = first; at < end && place.count() <= kMaxMarked; ++at) positions.push_back(at);
    }
    return positions;
}

}  // namespace

PairBoard::PairBoard(PairModel& pairs, CompareInspector& inspector, const QList<QAction*>& commands)
    : pairs_(pairs),
      inspector_(inspector),
      banner_(new DriftBanner),
      driftPlot_(new DriftPlot),
      findingPanel_(new FindingPanel),
      list_(new PairList(pairs)),
      pictures_(new PairPictures(commands)),
      charts_(new AxisErrorCharts),
      invitation_(new QPushButton(tr("Compare two files…"))) {
    arrange();
    connectParts();
    showListing();
}

void PairBoard::arrange() {
    auto* pair = new QWidget;
    pairColumn_ = new QVBoxLayout(pair);
    pairColumn_->setContentsMargins({});
    pairColumn_->addWidget(pictures_, 7);
    pairColumn_->addWidget(charts_, 2);
    pairColumn_->addWidget(invitation_, 1, Qt::AlignCenter);
    auto* splitter = new QSplitter;
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(list_);
    splitter->addWidget(pair);
    splitter->setStretchFactor(0, 1);
    splitter->setStretchFactor(1, 4);
    splitter->setSizes({3500, 6500});
    // Beside wrapped text, a preferred height would count as the least, and a small window would scroll.
    splitter->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);

    column_ = new QVBoxLayout(this);
    column_->setContentsMargins({});
    column_->addWidget(findingPanel_);
    column_->addWidget(banner_);
    column_->addWidget(driftPlot_, 1);
    column_->addWidget(pictures_->axisBar());
    column_->addWidget(splitter, 3);
    followTheme(this, [this, splitter] {
        splitter->setMinimumHeight(theme().px(340));
        column_->setSpacing(theme().px(7));
    });
}

void PairBoard::connectParts() {
    connect(invitation_, &QPushButton::clicked, this, &PairBoard::filesWanted);
    connect(findingPanel_, &FindingPanel::taken, this, [this](std::size_t choice) {
        const FindingPanel::Finding finding = findingOf(sources_, pairs_, row_, studier_.plain());
        Q_EMIT remedyTaken([finding, choice](std::string_view suspect) { return finding.code(choice, suspect); });
    });
    connect(findingPanel_, &FindingPanel::resultWanted, &studier_, &PairStudier::apply);
    connect(&studier_, &PairStudier::changed, this, &PairBoard::showStudy);
    connect(&inspector_, &CompareInspector::worstCellWanted, this, &PairBoard::showWorstCell);
    connect(list_, &PairList::rowChosen, this, &PairBoard::chooseRow);
    connect(driftPlot_, &DriftPlot::rowChosen, this, &PairBoard::chooseRow);
    connect(list_, &PairList::renamingAccepted, this, &PairBoard::renamingAccepted);
    connect(&pairs_, &PairModel::listed, this, &PairBoard::showListing);
    connect(&pairs_, &PairModel::judged, this, &PairBoard::showListing);
    connect(&pairs_, &PairModel::progressed, this, &PairBoard::showFinding);
    connect(&pairs_, &PairModel::compared, this, [this](int row) {
        if (pairs_.differs(row) && !pairs_.nextDifference(row, -1) && !wantedPair_ && row != row_) showRow(row);
        showFinding();
    });
    connect(&charts_->plot(), &AxisErrorPlot::positionChosen, this, [this](int axis, Index position) {
        TensorCanvas& canvas = pictures_->leader();
        Coordinate cell = canvas.current().value_or(canvas.slicing().at);
        cell[axis] = position;
        canvas.pick(cell);
    });
}

void PairBoard::restart(const CompareSources& sources) {
    sources_ = sources;
    row_ = -1;
    if (lacksASide(sources)) return showListing();
    studier_.pause();
    invitation_->hide();
    showDrift();
    showFinding();
}

void PairBoard::forgetChoice() {
    wantedPair_.reset();
    wantedLook_.reset();
    studier_.stop();
}

void PairBoard::stepToDifference(int step) {
    if (const std::optional<int> row = pairs_.nextDifference(row_, step)) chooseRow(*row);
}

void PairBoard::showListing() {
    const bool hasList = pairs_.rowCount() > 1;
    list_->setVisible(hasList);
    // What lies above the list keeps its height from pair to pair, so that the rows stay under the pointer.
    pictures_->setKeepsAxisBar(hasList);
    invitation_->setVisible(!pairs_.listing());
    pictures_->parentWidget()->setVisible(!hasList || pairs_.pairCount() > 0);
    showDrift();
    if (pairs_.listing() && pairs_.allowsRounding() && !pairs_.drift()) return showRow(-1);
    for (int row = 0; wantedPair_ && row < pairs_.rowCount(); ++row) {
        if (pairs_.nameAt(row) == *wantedPair_) return showRow(row);
    }
    // A file that is missing or half written may yet bring the pair.
    if (!pairs_.failure()) wantedPair_.reset();
    const std::size_t first = pairs_.drift() ? pairs_.drift()->drift.first.value_or(0) : 0;
    showRow(pairs_.pairCount() > 0 ? static_cast<int>(first) : -1);
}

/// The banner takes the top, and what is said of one pair moves above its pictures.
void PairBoard::showDrift() {
    const std::optional<DriftFindings>& findings = pairs_.drift();
    banner_->setVisible(findings.has_value());
    driftPlot_->setVisible(findings && pairs_.pairCount() > 1);
    (findings ? pairColumn_ : column_)->insertWidget(0, findingPanel_);
    findingPanel_->setKeepsRoom(!findings && !list_->isHidden());
    if (!findings) return;
    QStringList names;
    for (int row = 0; row < pairs_.pairCount(); ++row) names << qText(pairs_.nameAt(row));
    banner_->display(findings->summary, findings->drift.passes());
    driftPlot_->display(findings->drift.points, std::move(names));
}

void PairBoard::chooseRow(int row) {
    if (pairs_.allowsRounding() && !pairs_.drift()) return;
    wantedPair_ = pairs_.nameAt(row);
    wantedLook_.reset();
    pictures_->leader().fit();
    showRow(row);
}

void PairBoard::showRow(int row) {
    row_ = row;
    list_->showRow(row);
    driftPlot_->showRow(row);
    if (!pairs_.pairAt(row)) return studier_.stop();
    const Result<PairReport>* known = pairs_.reportAt(row);
    const bool isRounding = pairs_.drift() && !pairs_.differs(row);
    studier_.start({pairs_.listing(), *pairs_.pairAt(row), pairs_.toleranceAt(row),
                    isRounding ? MistakeSearch::Skip : MistakeSearch::Run,
                    known && *known ? std::optional(**known) : std::nullopt});
    showFinding();
}

void PairBoard::showStudy(bool bringsReport) {
    const PairStudy& shown = study();
    const Drift* drift = pairs_.drift() ? &pairs_.drift()->drift : nullptr;
    pictures_->setVisible(shown.tensors[PairStudy::Reference].has_value());
    pictures_->display(shown);
    if (pairs_.pairAt(row_)) {
        const QString name = pairs_.rowCount() == 1 ? sources_[1].title() : qText(pairs_.nameAt(row_));
        pictures_->setHeading(name,
                              shown.isExplained ? tr("after the explanation") : precisionsOf(pairs_.pointAt(row_)));
    }
    const bool hasPlace = drift && drift->first == row_ && !drift->places.empty() && !shown.isExplained;
    pictures_->markPositions(hasPlace ? drift->places[0].axis : 0,
                             hasPlace ? positionsOf(drift->places[0]) : std::vector<Index>());

    const Comparison* comparison = shown.report && shown.report->comparison ? &*shown.report->comparison : nullptr;
    charts_->plot().display(comparison ? comparison->axes : std::vector<AxisErrors>(),
                            comparison ? shown.tensors[PairStudy::Reference]->axes : std::vector<AxisTag>());
    // The room is kept while the figures are on their way, so that the pictures do not jump.
    charts_->setVisible(
        driftPlot_->isHidden() &&
        (shown.report ? charts_->plot().hasCharts() && comparison->errors.cells > 0 : shown.hasError()));
    if (bringsReport && comparison && comparison->worst && !pictures_->leader().viewport().zoom) {
        // Only a cell that the user picks goes on to the other tabs.
        const QSignalBlocker quiet(pictures_);
        pictures_->leader().pick(comparison->worst->coordinate);
    }
    if (bringsReport && wantedLook_) pictures_->restoreState(*std::exchange(wantedLook_, std::nullopt));

    const PairStudy& plain = studier_.plain();
    if (pairs_.pairCount() == 1 && row_ == 0 && !pairs_.allowsRounding() && (plain.report || plain.failure))
        pairs_.setReport(0, plain.report ? Result<PairReport>(*plain.report) : Failed(*plain.failure));
    showFigures();
    showFinding();
}

void PairBoard::showFigures() {
    const bool hasFile = std::ranges::count(sources_, CompareSource::Kind::File, &CompareSource::kind) > 0;
    inspector_.display(pairs_, row_, study(), hasFile && pairs_.pairAt(row_));
}

void PairBoard::showFinding() {
    FindingPanel::Finding finding = findingOf(sources_, pairs_, row_, studier_.plain());
    findingPanel_->setVisible(!finding.headline.isEmpty());
    findingPanel_->display(std::move(finding));
    findingPanel_->setShowsResult(studier_.appliesExplanation());
}

void PairBoard::showWorstCell() {
    const std::optional<PairReport>& report = study().report;
    if (!report || !report->comparison || !report->comparison->worst) return;
    pictures_->leader().pick(report->comparison->worst->coordinate);
    pictures_->leader().zoomToNumbers();
}

void PairBoard::writeState(QJsonObject& json) const {
    if (wantedPair_) json["pair"] = qText(*wantedPair_);
    if (wantedLook_ || study().tensors[PairStudy::Reference])
        json["pictures"] = wantedLook_.value_or(pictures_->state()).toJson();
    json["measure"] = charts_->measure();
}

void PairBoard::restoreState(const QJsonObject& state) {
    wantedPair_ = state["pair"].isString() ? std::optional(state["pair"].toString().toStdString()) : std::nullopt;
    wantedLook_.reset();
    if (state["pictures"].isObject()) wantedLook_ = CanvasState::fromJson(state["pictures"].toObject());
    charts_->setMeasure(state["measure"].toInt());
}

}  // namespace stridescope
