#include "app/desktop/workspace/view_tabs.h"

#include <QJsonArray>
#include <QScrollArea>
#include <QStackedWidget>
#include <QTabBar>
#include <QVBoxLayout>

#include "engine/stepping/explanation.h"
#include "widgets/bands/bands_view.h"
#include "widgets/cache/cache_view.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/controls.h"
#include "widgets/common/notes.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/compare/compare_view.h"
#include "widgets/layout/layout_view.h"
#include "widgets/steps/steps_view.h"
#include "widgets/values/values_view.h"
#include "widgets/worksheet/line_summary.h"

namespace stridescope {
namespace {

QScrollArea* inspectorPage(QWidget* content) {
    QScrollArea* area = makeScroller(content);
    content->setAutoFillBackground(false);
    area->viewport()->setAutoFillBackground(false);
    return area;
}

LineId lastLineWithTensor(const Evaluation& evaluation) {
    const std::vector<LineResultPtr>& lines = evaluation.lines();
    const auto found = std::find_if(lines.rbegin(), lines.rend(), [](const auto& line) { return line->tensor(); });
    return found != lines.rend() ? (*found)->id : lines.empty() ? 0 : lines.back()->id;
}

}  // namespace

ViewTabs::ViewTabs(Selection& selection, QStackedWidget& inspectors)
    : selection_(selection),
      tabs_(new QTabBar),
      pages_(new QStackedWidget),
      inspectors_(inspectors),
      lineNotes_(new Notes(selection)),
      cover_(new AbsencePage(selection)) {
    // Before the views connect, so that one is hidden before it hears that there is no tensor.
    connect(&selection, &Selection::operationChanged, this, &ViewTabs::showCurrent);
    views_ = {new ValuesView(selection), new LayoutView(selection), new StepsView(selection),
              new BandsView(selection),  new CacheView(selection),  new CompareView(selection)};

    tabs_->setAccessibleName(tr("Views"));
    tabs_->setExpanding(false);
    tabs_->setDrawBase(false);
    tabs_->setFocusPolicy(Qt::NoFocus);
    pages_->setObjectName("pages");
    pages_->addWidget(makeScroller(cover_));
    inspectors_.addWidget(inspectorPage(lineNotes_));
    for (View* view : views_) {
        adopt(*view);
        tabs_->addTab(view->title());
        connect(view, &View::viewRequested, this, &ViewTabs::showView);
    }
    connect(tabs_, &QTabBar::currentChanged, this, &ViewTabs::followTab);
    connect(tabs_, &QTabBar::currentChanged, this, &ViewTabs::currentChanged);
    connect(tabs_, &QTabBar::tabBarClicked, this, [this] { setFocus(); });

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(tabs_);
    column->addWidget(pages_, 1);
    followTheme(this, [this] { showCurrent(); });
}

void ViewTabs::adopt(View& view) {
    // A click on a view takes the keys from the line editor.
    if (view.focusPolicy() == Qt::NoFocus) view.setFocusPolicy(Qt::ClickFocus);
    // Whatever the view asks for, the window can be as small as the screen.
    pages_->addWidget(makeScroller(&view));
    inspectorPages_.push_back(view.inspector() ? inspectors_.addWidget(inspectorPage(view.inspector())) : 0);
}

void ViewTabs::followTab() {
    const QWidget* focused = window()->focusWidget();
    const bool hasKeys = pages_->isAncestorOf(focused) || inspectors_.isAncestorOf(focused);
    if (!isPreviewing()) {
        lastTab_ = tabs_->currentIndex();
        tabs_->removeTab(static_cast<int>(views_.size()));
    }
    showCurrent();
    // Qt would give them to the first field of the view or its Inspector, which would swallow the view's own keys.
    if (hasKeys) isCovered() ? setFocus() : current()->setFocus();
}

void ViewTabs::showPreview(View& preview) {
    if (std::exchange(preview_, &preview) == nullptr) adopt(preview);
    if (!isPreviewing()) tabs_->setCurrentIndex(tabs_->addTab(preview.title()));
}

void ViewTabs::closePreview() {
    tabs_->setCurrentIndex(lastTab_);
}

bool ViewTabs::isPreviewing() const {
    return tabs_->currentIndex() == std::ssize(views_);
}

View* ViewTabs::view(const QString& key) const {
    const auto found = std::ranges::find(views_, key, &View::key);
    return found == views_.end() ? nullptr : *found;
}

View* ViewTabs::current() const {
    return isPreviewing() ? preview_ : views_[tabs_->currentIndex()];
}

CompareView& ViewTabs::compareView() const {
    return *static_cast<CompareView*>(view("compare"));
}

void ViewTabs::showView(const QString& key) {
    if (view(key)) tabs_->setCurrentIndex(static_cast<int>(std::ranges::find(views_, view(key)) - views_.begin()));
}

void ViewTabs::addBar(QWidget* bar) {
    bar->setObjectName("bar");
    bar->setAttribute(Qt::WA_StyledBackground);
    static_cast<QVBoxLayout*>(layout())->insertWidget(1, bar);
}

bool ViewTabs::isCovered() const {
    if (isPreviewing()) return false;
    const bool isAwaited = selection_.lineId() != 0 && !selection_.line();
    return isAwaited || (current()->needsTensor() && !selection_.tensor());
}

void ViewTabs::showCurrent() {
    if (isCovered()) cover_->explainLine();
    pages_->setCurrentIndex(isCovered() ? 0 : tabs_->currentIndex() + 1);
    inspectors_.setCurrentIndex(isCovered() ? 0 : inspectorPages_[tabs_->currentIndex()]);
    if (inspectors_.currentIndex() == 0) describeLine();
}

void ViewTabs::describeLine() {
    std::vector<NoteSection> sections;
    if (const Operation* operation = selection_.operation(); operation && operation->result) {
        for (const ExplanationSection& part : explanationOf(*operation)) {
            NoteSection& section = sections.emplace_back(NoteSection{qText(part.title)});
            for (const std::string& text : part.lines) section.rows.push_back(NoteRow::prose(qText(text)));
        }
    } else if (operation) {
        for (const Operand& operand : operation->operands) {
            const Layout& layout = operand.tensor.layout;
            sections.push_back(
                {ellipsized(qText(operand.label), 80),
                 {NoteRow::code(tr("dtype    ") + qText(nameOf(operand.tensor.dtype))),
                  NoteRow::code(Spans{{tr("shape    ")}} + tupleSpans(layout.shape, operand.tensor.axes)),
                  NoteRow::code(Spans{{tr("strides  ")}} + tupleSpans(layout.strides, operand.tensor.axes))}});
        }
    }
    lineNotes_->setSections(std::move(sections));
}

QJsonObject ViewTabs::state() const {
    QJsonObject state{{"step", qint64{selection_.step()}},
                      {"order", selection_.order() == WalkOrder::AsRun ? "run" : "written"}};
    state["tab"] = views_[lastTab_]->key();
    if (selection_.line()) {
        state["line"] = static_cast<qint64>(*selection_.evaluation()->positionOf(selection_.lineId()) + 1);
        const int operation = selection_.operationIndex();
        if (operation + 1 < std::ssize(selection_.line()->operations)) state["operation"] = operation;
    }
    if (selection_.access()) state["access"] = *selection_.access();
    if (selection_.picked() && selection_.tensor()) {
        if (const std::optional<Coordinate> coordinate = selection_.picked()->coordinateIn(*selection_.tensor())) {
            QJsonArray cell;
            for (const Index index : *coordinate) cell.append(qint64{index});
            state["cell"] = cell;
        }
    }
    QJsonObject own;
    for (const View* view : views_) {
        if (const QJsonObject part = view->state(); !part.isEmpty()) own[view->key()] = part;
    }
    if (!own.isEmpty()) state["views"] = own;
    return state;
}

void ViewTabs::restoreState(const QJsonObject& state) {
    const auto optionalInt = [&](const char* key) {
        return state[key].isDouble() ? std::optional(state[key].toInt()) : std::nullopt;
    };
    const Evaluation& evaluation = *selection_.evaluation();
    const Index line = state["line"].toInteger();
    const bool hasLine = line >= 1 && line <= std::ssize(evaluation.lines());
    selection_.choose(hasLine ? evaluation.lines()[line - 1]->id : lastLineWithTensor(evaluation),
                      optionalInt("operation"));
    selection_.setOrder(state["order"] == "run" ? WalkOrder::AsRun : WalkOrder::AsWritten);
    selection_.setStep(state["step"].toInteger(), optionalInt("access"));

    Coordinate cell;
    for (const auto& index : state["cell"].toArray()) cell.push_back(index.toInteger(-1));
    const Tensor* tensor = selection_.tensor();
    const bool hasCell = state["cell"].isArray() && tensor && checkCoordinate(cell, tensor->shape());
    selection_.pick(hasCell ? std::optional(CellRef::at(*tensor, cell)) : std::nullopt);

    showView(state["tab"].toString());
    for (View* view : views_) view->restoreState(state["views"][view->key()].toObject());
}

void ViewTabs::restoreStateApartFromLine(const QJsonObject& state) {
    for (View* view : views_) {
        if (!view->needsTensor()) view->restoreState(state["views"][view->key()].toObject());
    }
}

}  // namespace stridescope
