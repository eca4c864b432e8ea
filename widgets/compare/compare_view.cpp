#include "widgets/compare/compare_view.h"

#include <QActionGroup>
#include <QToolButton>

#include "engine/io/file_tree.h"
#include "widgets/common/controls.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/folding_row.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/compare/pair_board.h"
#include "widgets/compare/pair_finding.h"
#include "widgets/compare/pair_pictures.h"
#include "widgets/compare/source_bar.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {
namespace {

bool haveSameCells(const std::optional<Tensor>& first, const std::optional<Tensor>& second) {
    if (!first || !second) return !first && !second;
    return first->node == second->node && first->layout == second->layout && first->dtype == second->dtype;
}

PairModel::Opener openerOf(const CompareSource& source, const Evaluation& evaluation) {
    if (source.kind == CompareSource::Kind::File) {
        return [path = pathOf(source.text), workers = evaluation.settings().effectiveWorkers()](RunControl& control) {
            return io::TensorFile::open(path, control).map([&](const auto& file) {
                return TensorSet::of(file, workers);
            });
        };
    }
    return [name = source.text.toStdString(), tensor = source.tensorIn(evaluation)](RunControl&) {
        return tensor.map([&](const Tensor& found) { return TensorSet::of(name, found); });
    };
}

}  // namespace

CompareView::CompareView(Selection& selection)
    : View(selection, "compare", tr("Compare")),
      pairs_(new PairModel(this)),
      sourceBar_(new SourceBar),
      inspector_(new CompareInspector(selection, this)),
      board_(new PairBoard(*pairs_, *inspector_, addPictureCommands())) {
    addCommand(tr("Compare two files…"), {}, [this] { sourceBar_->askForTwoFiles(); });
    auto* top = new FoldingRow;
    top->addLeading(sourceBar_);
    top->addTrailing(makeSteps());
    top->addTrailing(makeModes());
    markAsControl(top);
    auto* column = new QVBoxLayout(this);
    column->addWidget(top);
    column->addWidget(board_, 1);
    followTheme(this, [column] {
        column->setContentsMargins(theme().px(14), theme().px(10), theme().px(14), theme().px(6));
        column->setSpacing(theme().px(7));
    });
    connectParts();
}

QList<QAction*> CompareView::addPictureCommands() {
    constexpr double kZoomStep = 1.5;
    QList<QAction*> commands;
    const auto offer = [&](const QString& text, const QString& sign, Qt::Key key, const std::function<void()>& run) {
        commands << addCommand(text, key, run);
        commands.back()->setIconText(sign);
    };
    offer(tr("Go to the worst cell"), tr("Worst"), Qt::Key_W, [this] { board_->showWorstCell(); });
    offer(tr("Zoom out"), QStringLiteral("−"), Qt::Key_Minus,
          [this] { board_->pictures().inFocus().zoomBy(1 / kZoomStep); });
    offer(tr("Zoom in"), QStringLiteral("+"), Qt::Key_Plus, [this] { board_->pictures().inFocus().zoomBy(kZoomStep); });
    offer(tr("Zoom to numbers"), QStringLiteral("123"), Qt::Key_Z,
          [this] { board_->pictures().inFocus().zoomToNumbers(); });
    offer(tr("Fit all cells"), tr("Fit"), Qt::Key_F, [this] { board_->pictures().inFocus().fit(); });
    return commands;
}

QWidget* CompareView::makeSteps() {
    auto* steps = new QWidget;
    auto* buttons = new QHBoxLayout(steps);
    buttons->setContentsMargins({});
    const auto offer = [&](int step, const QString& text, const QString& sign, Qt::Key key) {
        QAction* action = addCommand(text, key, [this, step] { board_->stepToDifference(step); });
        action->setIconText(sign);
        buttons->addWidget(makeButton(action));
    };
    offer(-1, tr("Previous pair that differs"), QStringLiteral("↑ ✗"), Qt::Key_P);
    offer(1, tr("Next pair that differs"), QStringLiteral("↓ ✗"), Qt::Key_N);
    steps->hide();
    connect(pairs_, &PairModel::modelReset, steps, [this, steps] {
        if (pairs_->listing() || lacksASide(sources_)) steps->setVisible(pairs_->rowCount() > 1);
    });
    return steps;
}

QWidget* CompareView::makeModes() {
    auto* modes = new QWidget;
    auto* buttons = new QHBoxLayout(modes);
    buttons->setContentsMargins({});
    auto* group = new QActionGroup(this);
    cellByCell_ = addCommand(tr("Cell by cell"), Qt::Key_C, [this] { allowForRounding(false); });
    rounding_ = addCommand(tr("Allow for rounding"), Qt::Key_R, [this] { allowForRounding(true); });
    for (QAction* mode : {cellByCell_, rounding_}) {
        group->addAction(mode)->setCheckable(true);
        buttons->addWidget(makeButton(mode));
    }
    cellByCell_->setChecked(true);
    return modes;
}

void CompareView::connectParts() {
    connect(sourceBar_, &SourceBar::chosen, this, &CompareView::requestSources);
    connect(board_, &PairBoard::filesWanted, sourceBar_, &SourceBar::askForTwoFiles);
    connect(board_, &PairBoard::remedyTaken, this, &CompareView::addToWorksheet);
    connect(inspector_, &CompareInspector::pairTaken, this, [this] { addToWorksheet({}); });
    // Queued, since the row of notes that was clicked goes when the figures do.
    connect(inspector_, &CompareInspector::optionsChosen, this, &CompareView::requestOptions, Qt::QueuedConnection);
    connect(&watch_, &ChangeWatch::changed, this, &CompareView::reload);
    connect(board_, &PairBoard::renamingAccepted, this, [this](const Renaming& rule) {
        CompareOptions next = options_;
        next.rules.renamings.push_back(rule);
        requestOptions(next);
    });
    // The other tabs then open on the same cell.
    connect(&board_->pictures(), &PairPictures::picked, this, [this] {
        const Tensor* shown = selection().tensor();
        const std::optional<Coordinate>& cell = board_->pictures().leader().current();
        const auto isShown = [&](const std::optional<Tensor>& side) { return haveSameCells(side, *shown); };
        if (shown && cell && shown->shape() == board_->study().tensors[PairStudy::Reference]->shape() &&
            std::ranges::any_of(board_->study().tensors, isShown))
            selection().pick(CellRef::at(*shown, *cell));
    });
}

void CompareView::requestSources(const CompareSources& sources) {
    if (sources == chosenSources()) return choose(sources);
    Q_EMIT changeRequested(tr("choose what to compare"),
                           [this, held = sources]() mutable { choose(std::exchange(held, chosenSources())); });
}

void CompareView::requestOptions(const CompareOptions& options) {
    if (options == options_) return;
    Q_EMIT changeRequested(tr("change how to compare"),
                           [this, held = options]() mutable { setOptions(std::exchange(held, options_)); });
}

void CompareView::choose(const CompareSources& sources) {
    areSourcesChosen_ = sources != CompareSources();
    sources_ = areSourcesChosen_ ? sources : likelySources(*selection().evaluation(), selection().lineId());
    board_->forgetChoice();
    compareAgain(true);
}

void CompareView::allowForRounding(bool allows) {
    (allows ? rounding_ : cellByCell_)->setChecked(true);
    board_->forgetChoice();
    compareAgain(true);
}

bool CompareView::comparesFiles() const {
    return std::ranges::count(sources_, CompareSource::Kind::File, &CompareSource::kind) == 2;
}

void CompareView::replaceSources(const CompareSources& before, const CompareSources& after) {
    const CompareSources earlier = sources_;
    for (const int side : {0, 1}) {
        if (areSourcesChosen_ && sources_[side] == before[side]) sources_[side] = after[side];
    }
    if (sources_ != earlier) compareAgain(true);
}

void CompareView::reload() {
    if (!comparedFiles_.empty()) compareAgain(true);
}

void CompareView::setOptions(const CompareOptions& options) {
    options_ = options;
    inspector_->showOptions(options);
    compareAgain(true);
}

void CompareView::refresh(Changes changes) {
    if (changes.testAnyFlags(EvaluationChanged | OperationChanged)) {
        const CompareSources likely =
            areSourcesChosen_ ? sources_ : likelySources(*selection().evaluation(), selection().lineId());
        compareAgain(std::exchange(sources_, likely) != likely);
    }
    if (changes.testFlag(ThemeChanged)) board_->showFigures();
}

void CompareView::showEvent(QShowEvent* event) {
    View::showEvent(event);
    if (isStale_) refresh(EvaluationChanged);
}

void CompareView::compareAgain(bool isForced) {
    isStale_ = isStale_ || isForced;
    if (isStale_) Q_EMIT outdated();
    if (!isVisible()) return;
    const Evaluation& evaluation = *selection().evaluation();
    sourceBar_->display(sources_, evaluation);
    for (const int side : {0, 1}) {
        std::optional<Tensor> tensor;
        if (sources_[side].kind == CompareSource::Kind::Name) {
            if (const Result<Tensor> found = sources_[side].tensorIn(evaluation)) tensor = *found;
        }
        isStale_ = isStale_ || !haveSameCells(tensor, comparedTensors_[side]);
        comparedTensors_[side] = std::move(tensor);
    }
    if (!std::exchange(isStale_, false)) return;

    comparedFiles_.clear();
    for (const CompareSource& source : sources_) {
        if (source.kind == CompareSource::Kind::File)
            comparedFiles_[pathOf(source.text)] = io::dataStampOf(pathOf(source.text));
    }
    if (lacksASide(sources_)) {
        pairs_->clear();
    } else {
        pairs_->start({openerOf(sources_[0], evaluation), openerOf(sources_[1], evaluation)}, options_,
                      rounding_->isChecked());
    }
    board_->restart(sources_);
}

void CompareView::addToWorksheet(const std::function<std::string(std::string_view)>& remedy) {
    areSourcesChosen_ = true;
    const Evaluation& evaluation = *selection().evaluation();
    PairLines lines = linesOf(sources_, *pairs_->listing(), *pairs_->pairAt(board_->row()), evaluation);
    if (remedy) lines.text += unusedName(evaluation, "fixed") + " = " + remedy(lines.suspect);
    Q_EMIT lineRequested(qText(lines.text).trimmed());
}

QJsonObject CompareView::state() const {
    QJsonObject json = options_.toJson();
    if (rounding_->isChecked()) json["drift"] = true;
    if (!areSourcesChosen_ && !isVisible()) return json;
    json["reference"] = sources_[0].toJson();
    json["suspect"] = sources_[1].toJson();
    board_->writeState(json);
    return json;
}

void CompareView::restoreState(const QJsonObject& state) {
    sources_ = {CompareSource::fromJson(state["reference"].toObject()),
                CompareSource::fromJson(state["suspect"].toObject())};
    areSourcesChosen_ = sources_[1].kind != CompareSource::Kind::None;
    if (!areSourcesChosen_) sources_ = likelySources(*selection().evaluation(), selection().lineId());
    (state["drift"].toBool() ? rounding_ : cellByCell_)->setChecked(true);
    board_->restoreState(state);
    setOptions(CompareOptions::fromJson(state));
}

}  // namespace stridescope
