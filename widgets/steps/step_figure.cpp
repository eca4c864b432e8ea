#include "widgets/steps/step_figure.h"

#include <QLabel>
#include <algorithm>

#include "engine/stepping/narration.h"
#include "engine/storage/memory.h"
#include "widgets/common/boxes.h"
#include "widgets/common/controls.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/steps/address_plot.h"
#include "widgets/steps/cursor_cards.h"
#include "widgets/steps/loop_diagram.h"
#include "widgets/steps/operand_grids.h"
#include "widgets/steps/step_formulas.h"
#include "widgets/steps/storage_panel.h"

namespace stridescope {
namespace {

constexpr int kFigureMargin = 16;
constexpr int kFigureGap = 6;
constexpr int kEquationHeight = 30;
/// Of the row with the cursor and the plot.
constexpr int kLowestRow = 118;
constexpr int kRoomyRow = 180;
constexpr int kTallestRow = 320;
/// From this height on, the strip brackets its cache lines.
constexpr int kRoomyFigure = 600;
constexpr int kWidestCursorCard = 230;

/// The cell of a mean holds less than its running sum, which needs a word even in the plain mode.
QString plainSentenceOf(const Moment& moment) {
    return moment.trace().formula().dividesByCount ? qText(runningResultSentence(*moment.walk, moment.position))
                                                   : QString();
}

}  // namespace

StepFigure::StepFigure(Selection& selection, QWidget* corner, QWidget* parent)
    : QWidget(parent),
      selection_(selection),
      equation_(new SpanLine(&Theme::monoLarge, Qt::AlignLeft, this)),
      corner_(corner),
      grids_(new OperandGrids(selection, this)),
      terms_(new SpanLine(&Theme::monoLarge, Qt::AlignLeft, this)),
      storage_(new StoragePanel(selection, this)),
      scatter_(new StoragePanel(selection, this)),
      cursorTitle_(new SpanLine(&Theme::title, Qt::AlignLeft, this)),
      cursor_(new CursorCards(this)),
      loop_(new LoopDiagram(this)),
      plotTitle_(new SpanLine(&Theme::title, Qt::AlignLeft, this)),
      plot_(new AddressPlot(selection, this)),
      cursorPanel_(new QWidget(this)),
      plotPanel_(new QWidget(this)),
      sentence_(makeLabel({}, TextRole::Plain, this)) {
    connect(&selection, &Selection::cacheLineChanged, this, &StepFigure::arrange);
    corner_->setParent(this);
    markAsControl(corner_);
    equation_->setObjectName("equation");
    equation_->setAccessibleName(tr("Equation of the step"));
    terms_->setObjectName("terms");
    terms_->setAccessibleName(tr("Running result, written out"));
    cursorPanel_->setLayout(makeColumn({cursorTitle_, {cursor_, 1}, {loop_, 1}}, 2));
    for (QWidget* part : std::initializer_list<QWidget*>{cursor_, loop_, plot_})
        part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    // QCustomPlot cannot draw into no pixels, which is what it would have before the first step.
    plot_->setMinimumSize(1, 1);
    cursorPanel_->setAccessibleName(tr("Axes"));
    plotPanel_->setLayout(makeColumn({plotTitle_, {plot_, 1}}, 2));
    plotPanel_->setAccessibleName(tr("Addresses"));
    storage_->setAccessibleName(tr("Storage and address"));
    scatter_->setAccessibleName(tr("Storage of the result"));
    storage_->setObjectName("storage");
    scatter_->setObjectName("scatter");
    cursor_->setObjectName("cursor");
    loop_->setObjectName("loop");
    sentence_->setObjectName("sentence");
    sentence_->setWordWrap(true);
    sentence_->setAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    connect(grids_, &OperandGrids::followRequested, this, &StepFigure::followRequested);
    connect(grids_, &OperandGrids::positionRequested, this, &StepFigure::positionRequested);
    connect(plot_, &AddressPlot::positionRequested, this, &StepFigure::positionRequested);
}

void StepFigure::display(const Moment& moment, const QString& remark) {
    moment_ = moment;
    hasRemark_ = !remark.isEmpty();
    const bool isOther = grids_->display(moment);
    storage_->display(moment, moment.followed);
    plot_->display(moment);
    if (!moment.walk) return displayScatter();

    const Walk& walk = *moment.walk;
    equation_->setWordings(equationOf(moment));
    terms_->setVisible(termsHeight() > 0);
    if (termsHeight() > 0) terms_->setWordings(termsOf(moment));
    loop_->setVisible(walk.run().has_value());
    cursor_->setVisible(!walk.run());
    corner_->setVisible(walk.trace().loop() == nullptr && (!isPlain_ || walk.run()));
    if (walk.run()) loop_->display(moment);
    if (!walk.run()) cursor_->display(moment);
    const QString label = moment.labelOf(moment.followed);
    const QString cursor = moment.partOf(moment.followed).port.lookups.empty() ? tr("Cursor of %1")
                                                                               : tr("Cursor of %1, before the indices");
    const bool isOfPieces = !walk.trace().pieces().empty() && moment.followed == 0;
    const QString title = !walk.run()            ? cursor.arg(label)
                          : walk.run()->record() ? tr("Axes and the loops that ran")
                                                 : tr("Axes and the loops that would run");
    cursorTitle_->setWordings({{{title, theme().muted}}});
    plotTitle_->setWordings(
        {{{isOfPieces ? tr("Address in each source by step") : tr("Address of %1 by step").arg(label), theme().muted}},
         {{tr("Address by step"), theme().muted}}});

    const bool fails = walk.trace().failure() && moment.position + 1 == walk.length() && !moment.access;
    const QString sentence = qText(moment.access ? accessSentence(walk, moment.step, *moment.access)
                                                 : moveSentence(walk, moment.position, moment.followed));
    sentence_->setText(isPlain_ && !fails ? plainSentenceOf(moment) : hasRemark_ ? sentence + u' ' + remark : sentence);
    if (fails != (sentence_->property("role") == "failure"))
        setRole(sentence_, fails ? TextRole::Failure : TextRole::Plain);
    if (!std::exchange(needsArranging_, false) && !isOther) return displayScatter();
    updateGeometry();
    arrange();
}

void StepFigure::setPlain(bool isPlain) {
    isPlain_ = isPlain;
    needsArranging_ = true;
    for (QWidget* panel : {cursorPanel_, plotPanel_}) panel->setVisible(!isPlain);
    for (StoragePanel* panel : {storage_, scatter_}) panel->setPlain(isPlain);
}

// With two strips, the first always gathers and the second scatters.
void StepFigure::displayScatter() {
    if (!moment_.walk || scatter_->isHidden()) return scatter_->display({}, 0);
    const int written = moment_.trace().participantCount() - 1;
    if (moment_.followed == written) storage_->display(moment_, mostInformativeRead(moment_.trace()));
    scatter_->display(moment_, written);
}

std::vector<Index> StepFigure::addressesOfResults() const {
    std::vector<Index> addresses = grids_->addressesOfResults();
    const int written = moment_.trace().participantCount() - 1;
    const Index current = moment_.partOf(written).port.addressOf(moment_.step.coordinate);
    const Index reach = (scatter_->isHidden() ? storage_ : scatter_)->strip().countInSight();
    const Index end = std::min(current + reach, moment_.tensorOf(written).storageCount());
    for (Index address = std::max<Index>(current - reach, 0); address < end; ++address) addresses.push_back(address);
    return addresses;
}

int StepFigure::termsHeight() const {
    return moment_.walk && moment_.trace().formula().combiner ? theme().px(kEquationHeight - 4) : 0;
}

int StepFigure::sentenceHeight() const {
    if (isPlain_ && !(moment_.walk && (moment_.trace().failure() || moment_.trace().formula().dividesByCount)))
        return 0;
    return QFontMetrics(theme().text).lineSpacing() * (hasRemark_ ? 3 : 2) + theme().px(4);
}

QSize StepFigure::minimumSizeHint() const {
    const Theme& look = theme();
    constexpr int kBareStorage = 108;
    return {look.px(420), look.px(kEquationHeight + kBareStorage + 4 * kFigureGap) + rowHeight(kLowestRow) +
                              grids_->leastHeight() + termsHeight() + sentenceHeight()};
}

void StepFigure::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

int StepFigure::partGap() const {
    return theme().px(height() >= theme().px(kRoomyFigure) ? 2 * kFigureGap : kFigureGap);
}

int StepFigure::storageHeight(StoragePanel& panel, bool hasArcs) const {
    const bool hasBrackets = &panel == storage_ && !isPlain_ && height() >= theme().px(kRoomyFigure);
    panel.strip().setCacheLineBytes(hasBrackets ? selection_.cacheLineBytes() : 0);
    panel.strip().setRoomForArcs(hasArcs);
    panel.layout()->invalidate();
    return panel.sizeHint().height();
}

StepFigure::Scatter StepFigure::scatterFor(int width, int spare) const {
    const Trace& trace = moment_.trace();
    if (!trace.written() || trace.written()->isAccumulator || grids_->shown().size() == 1) return Scatter::None;
    const double half = (width - theme().px(kFigureMargin)) / 2.0;
    const auto needOf = [](const ShownTensor& shown) { return StorageStrip::widthForAll(shown.tensor()); };
    if (std::ranges::all_of(grids_->shown(), [&](const ShownTensor& shown) { return needOf(shown) * 1.3 <= half; }))
        return Scatter::Beside;
    const auto leftForGrids = [&](bool hasArcs) {
        return spare - rowHeight(kLowestRow) - partGap() - storageHeight(*scatter_, hasArcs);
    };
    const auto showsAllIn = [&](int height) {
        return height >= grids_->leastHeight() && grids_->layoutIn({width, height}).showsAll();
    };
    if (showsAllIn(leftForGrids(true)) || leftForGrids(true) >= 2 * grids_->leastHeight()) return Scatter::Below;
    if (showsAllIn(leftForGrids(false))) return Scatter::BelowWithoutArcs;
    // One storage that is seen whole says more than halves of two.
    const auto wouldBeCut = [&](const ShownTensor& shown) { return needOf(shown) > half && needOf(shown) <= width; };
    return std::ranges::any_of(grids_->shown(), wouldBeCut) ? Scatter::None : Scatter::Beside;
}

void StepFigure::arrange() {
    if (!moment_.walk) return;
    const Theme& look = theme();
    const QRect room = rect().adjusted(look.px(kFigureMargin), look.px(kFigureGap), -look.px(kFigureMargin), 0);
    const int gatherHeight = storageHeight(*storage_, true);
    int gap = partGap();
    int spare = room.height() - look.px(kEquationHeight - kFigureGap) - gatherHeight - termsHeight() -
                sentenceHeight() - 4 * gap;
    const Scatter scatter = scatterFor(room.width(), spare);
    const bool isBelow = scatter == Scatter::Below || scatter == Scatter::BelowWithoutArcs;
    const int scatterHeight = storageHeight(*scatter_, scatter != Scatter::BelowWithoutArcs);
    scatter_->setVisible(scatter != Scatter::None);
    spare -= isBelow ? scatterHeight + gap : 0;

    const auto gridsBeside = [&](int row) { return QSize(room.width(), std::max(spare - row, grids_->leastHeight())); };
    const int lowest = rowHeight(kLowestRow);
    QSize gridsRoom =
        gridsBeside(std::clamp(spare * 2 / 5 + (moment_.walk->run() ? look.px(16) : 0), lowest, rowHeight(kRoomyRow)));
    // The lower row gives way, if that shows every cell.
    if (!grids_->layoutIn(gridsRoom).showsAll() && grids_->layoutIn(gridsBeside(lowest)).showsAll())
        gridsRoom = gridsBeside(lowest);
    const LaneLayout lanes = grids_->layoutIn(gridsRoom);
    const int row = std::min(spare - lanes.height(), rowHeight(kTallestRow));
    gap += (spare - lanes.height() - row) / (isPlain_ ? 4 : 6);

    int top = room.top();
    const auto take = [&](int height) {
        return QRect(room.left(), std::exchange(top, top + height + gap), room.width(), height);
    };
    const QRect heading = take(look.px(kEquationHeight));
    corner_->setGeometry(heading.adjusted(heading.width() - corner_->sizeHint().width(), 0, 0, 0));
    equation_->setGeometry(heading.adjusted(0, 0, corner_->isHidden() ? 0 : -corner_->width() - look.px(8), 0));
    grids_->place(take(lanes.height()), gridsRoom, lanes.style);
    terms_->setGeometry(room.left(), top - gap, room.width(), termsHeight());
    top += termsHeight();
    QRect gather = take(gatherHeight);
    if (scatter == Scatter::Beside) {
        gather.setWidth((gather.width() - look.px(kFigureMargin)) / 2);
        scatter_->setGeometry(room.right() + 1 - gather.width(), gather.top(), gather.width(), scatterHeight);
    }
    storage_->setGeometry(gather);
    if (isBelow) scatter_->setGeometry(take(scatterHeight));
    arrangeLowerRow(take(row));
    sentence_->setGeometry(take(sentenceHeight()).translated(0, -look.px(kFigureGap)));
    storage_->display(moment_, moment_.followed);
    displayScatter();
}

void StepFigure::arrangeLowerRow(const QRect& area) {
    const double share = moment_.walk->axes().size() > 4 ? 0.66 : 0.57;
    const Index cards =
        std::max<Index>(std::ranges::count_if(moment_.trace().shape(), [](Index extent) { return extent > 1; }), 1);
    const int widest = moment_.walk->run() ? area.width() : theme().px(kWidestCursorCard * cards + 30);
    const QRect left(area.topLeft(), QSize(std::min(qRound(area.width() * share), widest), area.height()));
    cursorPanel_->setGeometry(left);
    plotPanel_->setGeometry(area.adjusted(left.width() + theme().px(kFigureMargin), 0, 0, 0));
}

}  // namespace stridescope
