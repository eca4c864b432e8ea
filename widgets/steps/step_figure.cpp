#include "widgets/steps/step_figure.h"

#include <QLabel>

#include "engine/analysis/narration.h"
#include "engine/core/memory.h"
#include "widgets/common/controls.h"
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
constexpr int kLowestRow = 128;
constexpr int kRoomyRow = 180;
constexpr int kTallestRow = 380;
/// From this height on, the strip brackets its cache lines.
constexpr int kRoomyFigure = 600;

}  // namespace

StepFigure::StepFigure(Selection& selection, QWidget* corner, QWidget* parent)
    : QWidget(parent),
      equation_(new SpanLine(&Theme::monoLarge, Qt::AlignLeft, this)),
      corner_(corner),
      grids_(new OperandGrids(selection, this)),
      storage_(new StoragePanel(selection, this)),
      scatter_(new StoragePanel(selection, this)),
      cursorTitle_(new SpanLine(&Theme::title, Qt::AlignLeft, this)),
      cursor_(new CursorCards(this)),
      loop_(new LoopDiagram(this)),
      plotTitle_(new SpanLine(&Theme::title, Qt::AlignLeft, this)),
      plot_(new AddressPlot(selection, this)),
      sentence_(makeLabel({}, TextRole::Plain, this)) {
    corner_->setParent(this);
    equation_->setObjectName("equation");
    equation_->setAccessibleName(tr("Equation of the step"));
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
    const bool isOther = moment.walk != moment_.walk;
    moment_ = moment;
    hasRemark_ = !remark.isEmpty();
    grids_->display(moment);
    storage_->display(moment, moment.followed);
    plot_->display(moment);
    if (!moment.walk) return displayScatter();

    const Walk& walk = *moment.walk;
    equation_->setWordings(equationOf(moment));
    loop_->setVisible(walk.run().has_value());
    cursor_->setVisible(!walk.run());
    if (walk.run()) loop_->display(moment);
    if (!walk.run()) cursor_->display(moment);
    const QString label = moment.labelOf(moment.followed);
    const QString title = !walk.run()            ? tr("Cursor of %1").arg(label)
                          : walk.run()->record() ? tr("Axes and the loops that ran")
                                                 : tr("Axes and the loops that would run");
    cursorTitle_->setWordings({{{title, theme().muted}}});
    plotTitle_->setWordings(
        {{{tr("Address of %1 by step").arg(label), theme().muted}}, {{tr("Address by step"), theme().muted}}});

    const bool fails = walk.trace().failure() && moment.position + 1 == walk.length() && !moment.access;
    const QString sentence = qText(moment.access ? accessSentence(walk, moment.step, *moment.access)
                                                 : moveSentence(walk, moment.position, moment.followed));
    sentence_->setText(hasRemark_ ? sentence + u' ' + remark : sentence);
    if (fails != (sentence_->property("role") == "failure"))
        setRole(sentence_, fails ? TextRole::Failure : TextRole::Plain);
    if (!isOther) return displayScatter();
    updateGeometry();
    arrange();
}

// With two strips, the upper always gathers and the lower scatters.
void StepFigure::displayScatter() {
    if (!moment_.walk || scatter_->isHidden()) return scatter_->display({}, 0);
    const int written = moment_.trace().participantCount() - 1;
    if (moment_.followed == written) storage_->display(moment_, 0);
    scatter_->display(moment_, written);
}

int StepFigure::sentenceHeight() const {
    return QFontMetrics(theme().text).lineSpacing() * (hasRemark_ ? 3 : 2) + theme().px(4);
}

QSize StepFigure::minimumSizeHint() const {
    const Theme& look = theme();
    constexpr int kBareStorage = 108;
    return {look.px(420), look.px(kEquationHeight + kBareStorage + kLowestRow + 4 * kFigureGap) +
                              grids_->leastHeight() + sentenceHeight()};
}

void StepFigure::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

void StepFigure::arrange() {
    if (!moment_.walk) return;
    const Theme& look = theme();
    const QRect room = rect().adjusted(look.px(kFigureMargin), look.px(kFigureGap), -look.px(kFigureMargin), 0);
    for (const StoragePanel* panel : {storage_, scatter_}) {
        panel->strip().setCacheLineBytes(height() >= look.px(kRoomyFigure) && panel == storage_ ? kCacheLineBytes : 0);
        panel->layout()->invalidate();
    }
    int gap = look.px(height() >= look.px(kRoomyFigure) ? 2 * kFigureGap : kFigureGap);
    int spare = room.height() - look.px(kEquationHeight) - storage_->sizeHint().height() - sentenceHeight() - 4 * gap +
                look.px(kFigureGap);
    const int lowest = look.px(kLowestRow);
    int wanted = std::clamp(spare * 2 / 5 + (moment_.walk->run() ? look.px(16) : 0), lowest, look.px(kRoomyRow));
    const auto gridsIn = [&](int height) {
        return grids_->heightUsedOf({room.width(), std::max(height, grids_->leastHeight())});
    };
    const int second = scatter_->sizeHint().height() + gap;
    const int comfortable = std::min(gridsIn(spare - wanted), grids_->leastHeight() * 3 / 2);
    // For a copy or a write, the two storages are the whole story, so the lower row gives way to them.
    const OperationKind kind = moment_.walk->operation().kind;
    const bool onlyMoves = kind == OperationKind::Copy || kind == OperationKind::Write;
    const bool isAmple = spare - wanted - second >= comfortable;
    const bool isSqueezed = onlyMoves && !isAmple && grids_->showsAllIn({room.width(), spare - lowest - second});
    const bool hasScatter = moment_.trace().written() && (isAmple || isSqueezed);
    if (isSqueezed) wanted = lowest;
    scatter_->setVisible(hasScatter);
    spare -= hasScatter ? second : 0;
    const int gridsHeight = std::max(gridsIn(spare - wanted), grids_->leastHeight());
    const int rowHeight = std::min(spare - gridsHeight, look.px(kTallestRow));
    gap += (spare - gridsHeight - rowHeight) / 6;

    int top = room.top();
    const auto take = [&](int height) {
        return QRect(room.left(), std::exchange(top, top + height + gap), room.width(), height);
    };
    const QRect heading = take(look.px(kEquationHeight));
    corner_->setGeometry(heading.adjusted(heading.width() - corner_->sizeHint().width(), 0, 0, 0));
    equation_->setGeometry(heading.adjusted(0, 0, -corner_->width() - look.px(8), 0));
    grids_->setGeometry(take(gridsHeight));
    storage_->setGeometry(take(storage_->sizeHint().height()));
    if (hasScatter) scatter_->setGeometry(take(scatter_->sizeHint().height()));
    arrangeLowerRow(take(rowHeight));
    sentence_->setGeometry(take(sentenceHeight()).translated(0, -look.px(kFigureGap)));
    storage_->display(moment_, moment_.followed);
    displayScatter();
}

void StepFigure::arrangeLowerRow(const QRect& area) {
    const int title = cursorTitle_->sizeHint().height() + theme().px(2);
    const double share = moment_.walk->axes().size() > 4 ? 0.66 : 0.57;
    const QRect left(area.topLeft(), QSize(qRound(area.width() * share), area.height()));
    const QRect right = area.adjusted(left.width() + theme().px(kFigureMargin), 0, 0, 0);
    cursorTitle_->setGeometry(left.adjusted(0, 0, 0, title - area.height()));
    plotTitle_->setGeometry(right.adjusted(0, 0, 0, title - area.height()));
    cursor_->setGeometry(left.adjusted(0, title, 0, 0));
    loop_->setGeometry(cursor_->geometry());
    plot_->setGeometry(right.adjusted(0, title, 0, 0));
}

}  // namespace stridescope
