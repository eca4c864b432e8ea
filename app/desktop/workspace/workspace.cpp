#include "app/desktop/workspace/workspace.h"

#include <QJsonDocument>

#include "app/desktop/forms/forms.h"
#include "app/desktop/frame/dialogs.h"
#include "engine/syntax/tokens.h"
#include "widgets/common/problem_label.h"
#include "widgets/common/qt_text.h"
#include "widgets/compare/compare_view.h"
#include "widgets/values/values_view.h"

namespace stridescope {
namespace {

/// Finds how a line right below the chosen one refers to the tensor that is shown: by a name of the chosen line, or by
/// its expression if it has none.
std::optional<Evaluation::Binding> shownBinding(const Selection& selection) {
    const LineResult& line = *selection.line();
    const Tensor& shown = *selection.tensor();
    const std::size_t position = *selection.evaluation()->positionOf(line.id);
    if (line.names.empty() && &shown == line.tensor()) {
        const std::string& label = line.operations.back().label;
        return Evaluation::Binding{isValidName(label) ? label : '(' + label + ')', position, line.value};
    }
    for (const Evaluation::Binding& binding : selection.evaluation()->bindingsBefore(position + 1)) {
        const Tensor* tensor = binding.value ? binding.value->as<Tensor>() : nullptr;
        if (tensor && std::ranges::count(line.names, binding.name) > 0 && tensor->storageId() == shown.storageId() &&
            tensor->layout == shown.layout && tensor->dtype == shown.dtype)
            return binding;
    }
    return std::nullopt;
}

}  // namespace

Workspace::Workspace(QWidget& window) : window_(window) {
    connect(&document_, &Document::worksheetChanged, &worksheet_.list(), &CardList::refresh);
    connect(&document_, &Document::worksheetChanged, this, [this] { dialectBar_.display(document_.worksheet()); });
    connect(&dialectBar_, &DialectBar::dialectRequested, &document_, &Document::setDialect);
    connect(&runner_, &Runner::progressed, this, [this] { worksheet_.list().setComputing(runner_.computing()); });
    connect(
        &runner_, &Runner::failed, this, [this](const QString& message) { reportFailure(window_, message); },
        Qt::QueuedConnection);
    connect(&runner_, &Runner::reloading, &tabs_.compareView(), &CompareView::reload);
    connect(&tabs_.compareView(), &CompareView::changeRequested, &document_, &Document::changeView);
    connect(
        &worksheet_, &WorksheetPanel::replaceRequested, this,
        [this](std::size_t position, std::size_t count, const QString& text) { replaceLines(position, count, text); });
    connect(&worksheet_, &WorksheetPanel::moveRequested, &document_, &Document::move);
    connect(&worksheet_, &WorksheetPanel::rerunRequested, this, &Workspace::rerun);
    connect(static_cast<ValuesView*>(tabs_.view("values")), &ValuesView::sliceRequested, this,
            &Workspace::openSliceForm);
    for (const View* view : tabs_.views()) {
        connect(view, &View::lineRequested, this, &Workspace::addLines);
        connect(view, &View::rewriteRequested, this, &Workspace::rewriteLine);
        connect(view, &View::settingsRequested, &document_, &Document::setSettings);
        connect(view, &View::rerunRequested, this, &Workspace::rerun);
    }
}

Workspace::~Workspace() {
    // An editor that loses the focus as the widgets are destroyed would commit its text.
    worksheet_.disconnect();
}

void Workspace::show(Session session, const SessionFile& file) {
    viewToRestore_ = QJsonDocument::fromJson(QByteArray::fromStdString(session.view)).object();
    dropTypedText(tabs_);
    dropTypedText(inspectors_);
    document_.reset(std::move(session), file);
    runner_.whenUpToDate([this] {
        const QJsonObject view = *std::exchange(viewToRestore_, std::nullopt);
        // A line that the user chose in the meantime stays chosen.
        selection_.lineId() == 0 ? tabs_.restoreState(view) : tabs_.restoreStateApartFromLine(view);
    });
}

Session Workspace::session() const {
    const QJsonObject view = viewToRestore_ ? *viewToRestore_ : tabs_.state();
    return {document_.worksheet(), QJsonDocument(view).toJson().toStdString(), document_.pages()};
}

OutputGuard Workspace::outputGuard() const {
    OutputGuard guard;
    guard.protectSheet(document_.path().empty() ? document_.source() : document_.path());
    if (!document_.source().empty()) guard.protectData(document_.source());
    guard.protectLoadedBy(document_.worksheet(), *selection_.evaluation());
    guard.protectComparedIn(session());
    return guard;
}

void Workspace::replaceLines(std::size_t position, std::size_t count, const QString& text, int mergeKey) {
    succeeded(document_.replace(position, count, text.toStdString(), mergeKey, true));
}

void Workspace::addLines(const QString& text, LineId after) {
    const std::optional<std::size_t> position = positionIn(document_.lines(), after);
    replaceLines(position ? *position + 1 : document_.lines().size(), 0, text);
}

void Workspace::rewriteLine(LineId line, const QString& text, int mergeKey) {
    if (const auto position = positionIn(document_.lines(), line)) replaceLines(*position, 1, text, mergeKey);
}

void Workspace::rerun(LineId line) {
    const LineResultPtr result = selection_.evaluation()->find(line);
    if (result && result->loop() != nullptr && result->failure && result->failure->kind == FailureKind::NotRun) {
        if (!askWhich(window_, tr("Run this loop?"), qText(result->failure->message), {tr("Run it")})) return;
        runner_.allowLongRun({line, result->text});
    }
    runner_.rerun(line);
}

FormContext Workspace::formContext() {
    return {document_.worksheet(),   runner_.snapshot(),
            selection_.evaluation(), tensorBindingsOf(*selection_.evaluation()),
            selection_.lineId(),     &window_};
}

/// The slice goes right below the chosen line, since a later one may write to the tensor or take its name.
void Workspace::openSliceForm(const CellBox& box) {
    const std::optional<std::size_t> position = positionIn(document_.lines(), selection_.lineId());
    if (!position || !selection_.tensor()) return;
    const std::optional<Evaluation::Binding> source = shownBinding(selection_);
    if (!source) return say(tr("Only the result of a whole line that succeeded can be sliced."));
    FormContext context = formContext();
    context.worksheet.lines.resize(*position + 1);
    context.tensors = {*source};
    openForm(makeSliceFormFor(std::move(context), box), selection_.lineId());
}

void Workspace::openForm(LineForm* form, LineId after) {
    connect(form, &QDialog::accepted, this, [this, form, after] { addLines(form->line(), after); });
    form->setAttribute(Qt::WA_DeleteOnClose);
    form->open();
}

bool Workspace::succeeded(const Status& status) {
    if (!status && status.error().kind != FailureKind::Cancelled) reportFailure(window_, qText(status.error().message));
    return status.has_value();
}

}  // namespace stridescope
