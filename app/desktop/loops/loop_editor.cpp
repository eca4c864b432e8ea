#include "app/desktop/loops/loop_editor.h"

#include <fmt/format.h>

#include <QToolBar>
#include <QToolButton>

#include "app/desktop/frame/dialogs.h"
#include "engine/loops/as_loops.h"
#include "widgets/common/boxes.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/span_line.h"
#include "widgets/loops/loop_chips.h"

namespace stridescope {
namespace {

/// Of more sizes, a menu offers the powers of two and the smallest.
constexpr std::size_t kMaxTileSizesOffered = 16;

void addTileSizes(QMenu& menu, const std::vector<Index>& sizes, const std::function<void(Index)>& choose) {
    for (std::size_t k = 0; k < sizes.size(); ++k) {
        const Index size = sizes[k];
        if (k < kMaxTileSizesOffered || (size & (size - 1)) == 0)
            menu.addAction(QObject::tr("Tiles of %1").arg(qGrouped(size)), &menu, [choose, size] { choose(size); });
    }
    menu.setEnabled(!sizes.empty());
}

}  // namespace

LoopEditor::LoopEditor(Workspace& workspace) : workspace_(workspace), chips_(new LoopChips) {
    tile_->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_T);
    parallel_->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_R);
    tileMenu_.setAccessibleName(tr("Tile"));
    parallelMenu_.setAccessibleName(tr("Parallel"));
    makeBar();
    connect(chips_, &LoopChips::reordered, this, &LoopEditor::reorder);
    connect(run_, &QAction::triggered, this, [this] { workspace_.rerun(selection_.lineId()); });
    connect(&selection_, &Selection::operationChanged, this, &LoopEditor::followLine);
    connect(&selection_, &Selection::stepChanged, this, &LoopEditor::showChips);
    connect(&workspace.document(), &Document::worksheetChanged, this, &LoopEditor::followLine);
    connect(&workspace.tabs(), &ViewTabs::currentChanged, this, &LoopEditor::followLine);
}

void LoopEditor::makeBar() {
    QToolButton* tile = makeButton(tile_);
    QToolButton* parallel = makeButton(parallel_);
    QToolButton* run = makeButton(run_);
    for (QAction* action : {tile_, parallel_, run_}) action->setIconText(action->text().remove(u'&'));
    auto* hint = new SpanLine(&Theme::caption, Qt::AlignLeft);
    followTheme(hint, [hint] {
        hint->setWordings(
            {{{tr("Drag to reorder the loops."), theme().muted}}, {{tr("Drag to reorder."), theme().muted}}, {}});
    });
    bar_->setAccessibleName(tr("Loop bar"));
    bar_->setLayout(withMargins(makeRow({chips_, tile, parallel, run, {hint, 1}}), {14, 5, 14, 5}, 6));
    workspace_.tabs().addBar(bar_);
    connect(run_, &QAction::enabledChanged, run, &QWidget::setVisible);
    connect(tile_, &QAction::triggered, this, [this, tile] {
        fillTileMenu();
        offer(tileMenu_, *tile);
    });
    connect(parallel_, &QAction::triggered, this, [this, parallel] {
        fillParallelMenu();
        offer(parallelMenu_, *parallel);
    });
}

void LoopEditor::addActions(QMenu& menu, QToolBar& toolBar) {
    QAction* show =
        menu.addAction(tr("&Show as loops"), Qt::CTRL | Qt::SHIFT | Qt::Key_F, this, &LoopEditor::showAsLoops);
    show->setIconText(tr("Loops"));
    toolBar.addAction(show);
    menu.addSeparator();
    blockActions_ << menu.addAction(tr("Choose the &next loop"), Qt::CTRL | Qt::Key_J, chips_, &LoopChips::chooseNext)
                  << menu.addAction(tr("Move the loop &outwards"), Qt::ALT | Qt::SHIFT | Qt::Key_Left, chips_,
                                    [this] { chips_->moveCurrent(-1); })
                  << menu.addAction(tr("Move the loop &inwards"), Qt::ALT | Qt::SHIFT | Qt::Key_Right, chips_,
                                    [this] { chips_->moveCurrent(1); });
    menu.addActions({tile_, parallel_, run_});
    followLine();
}

void LoopEditor::followLine() {
    const LineResultPtr& line = selection_.line();
    const std::vector<Line>& lines = workspace_.document().lines();
    const std::optional<std::size_t> position =
        line && line->loop() != nullptr ? positionIn(lines, line->id) : std::nullopt;
    const bool isCurrent = position && lines[*position].text == line->text;
    if (isCurrent) {
        block_ = LoopBlock::of(*line, namesBoundIn(*selection_.evaluation()));
    } else if (!position || (block_ && block_->text() != lines[*position].text)) {
        block_.reset();
    }
    for (QAction* action : std::as_const(blockActions_)) action->setEnabled(block_.has_value());
    run_->setEnabled(isCurrent && line->failure && line->failure->kind == FailureKind::NotRun);
    const QString& view = workspace_.tabs().current()->key();
    bar_->setVisible(position && (view == "steps" || view == "cache"));
    chips_->setEnabled(block_.has_value());
    showChips();
}

void LoopEditor::showChips() {
    const LineResultPtr& line = selection_.line();
    if (!block_ || !line || line->loop() == nullptr) return;
    // While a new order is being computed, the chips keep it.
    const LoopStatement& statement = line->loop()->as<recipe::Loop>()->statement;
    const bool isBlockChosen = selection_.operation() == &line->operations.back();
    if (std::ranges::equal(statement.counters, block_->loops(), {}, &LoopCounter::name, &LoopBlock::Loop::counter))
        chips_->display(statement, isBlockChosen ? selection_.step() : 0);
}

void LoopEditor::showAsLoops() {
    workspace_.worksheet().commitDrafts();
    workspace_.runner().whenUpToDate([this] {
        const std::optional<std::size_t> position = selection_.evaluation()->positionOf(selection_.lineId());
        if (!position) return workspace_.say(tr("First choose a line such as c = a @ b, or type a for block."));
        const auto showSteps = [this] {
            if (workspace_.tabs().current()->key() != "cache") workspace_.tabs().showView("steps");
        };
        if (selection_.line()->loop() != nullptr) return showSteps();
        const Result<LinesAsLoops> made = asLoops(*selection_.evaluation(), *position);
        if (!made) return reportFailure(workspace_.window(), qText(made.error().message));
        workspace_.rewriteLine(selection_.lineId(), qText(fmt::format("{}", fmt::join(made->lines, "\n"))));
        showSteps();
        const std::vector<Line>& lines = workspace_.document().lines();
        if (*position + made->block >= lines.size()) return;
        workspace_.runner().whenUpToDate(
            [this, block = lines[*position + made->block].id] { selection_.choose(block); });
    });
}

void LoopEditor::reorder(const QStringList& counters) {
    if (!block_) return;
    const std::vector<LoopBlock::Loop>& loops = block_->loops();
    Permutation order;
    order.reserve(counters.size());
    for (const QString& counter : counters) {
        const auto loop = std::ranges::find(loops, counter.toStdString(), &LoopBlock::Loop::counter);
        if (loop != loops.end()) order.push_back(static_cast<int>(loop - loops.begin()));
    }
    // The chips of a block that is being tiled lack a loop.
    if (order.size() == loops.size()) apply(block_->reordered(order));
}

void LoopEditor::fillTileMenu() {
    qDeleteAll(tileMenu_.findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    tileMenu_.clear();
    const LoopBlock block = *block_;
    for (int loop = 0; loop < std::ssize(block.loops()); ++loop) {
        const LoopBlock::Loop& shown = block.loops()[loop];
        QMenu* sizes =
            tileMenu_.addMenu(tr("%1, of %2").arg(qText(shown.counter), qCount(shown.iterations, "iteration")));
        addTileSizes(*sizes, block.tileSizesOf(loop),
                     [this, block, loop](Index size) { apply(block.tiled(loop, size)); });
    }
    tileMenu_.addSeparator();
    addTileSizes(*tileMenu_.addMenu(block.hasTiles() ? tr("Resize the tiles") : tr("All loops")), block.tileSizes(),
                 [this, block](Index size) { apply(block.withTileSize(size)); });
}

void LoopEditor::fillParallelMenu() {
    parallelMenu_.clear();
    const LoopBlock block = *block_;
    const auto add = [&](const QString& text, std::optional<int> loop, bool isChecked) {
        QAction* action = parallelMenu_.addAction(text, this, [this, block, loop] { apply(block.withParallel(loop)); });
        action->setCheckable(true);
        action->setChecked(isChecked);
    };
    for (int loop = 0; loop < std::ssize(block.loops()); ++loop)
        add(tr("Share %1 among the threads").arg(qText(block.loops()[loop].counter)), loop,
            block.loops()[loop].isParallel);
    parallelMenu_.addSeparator();
    add(tr("One thread"), std::nullopt, std::ranges::none_of(block.loops(), &LoopBlock::Loop::isParallel));
}

void LoopEditor::offer(QMenu& menu, const QToolButton& button) {
    menu.popup(button.isVisible() ? button.mapToGlobal(button.rect().bottomLeft()) : QCursor::pos());
}

void LoopEditor::apply(const Result<LoopBlock>& variant) {
    const LineResultPtr original = selection_.line();
    const std::optional<std::size_t> position =
        original ? selection_.evaluation()->positionOf(original->id) : std::nullopt;
    if (!variant || !position) {
        showChips();
        if (!variant) reportFailure(workspace_.window(), qText(variant.error().message));
        return;
    }
    checking_.start(
        [evaluation = selection_.evaluation(), position, original,
         text = variant->text()](RunControl& control) -> Result<std::string> {
            return alterationBy(*TRY(variantOfLine(*evaluation, *position, text, control)), *original);
        },
        [this, original, block = *variant](const Result<std::string>& alteration) {
            const bool isWanted =
                workspace_.succeeded(alteration.map([](const std::string&) {})) &&
                (alteration->empty() || askWhich(workspace_.window(), tr("This would alter the result."),
                                                 qText(*alteration), {tr("Do it anyway")}));
            if (!isWanted || selection_.lineId() != original->id) return showChips();
            block_ = block;
            workspace_.rewriteLine(original->id, qText(block.text()));
        });
}

}  // namespace stridescope
