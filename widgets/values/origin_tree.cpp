#include "widgets/values/origin_tree.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/values/value_notes.h"

namespace stridescope {

OriginTree::OriginTree(Selection& selection, QWidget* parent) : Notes(selection, parent) {
    setAccessibleName(tr("Origin"));
    followTheme(this, [this] {
        if (origin_) showTree();
    });
}

void OriginTree::follow(const std::optional<Coordinate>& coordinate) {
    constexpr std::size_t kFirstRows = 10;
    if (coordinate == coordinate_ && selection().tensor() == tensor_ && selection().evaluation() == evaluation_) return;
    coordinate_ = coordinate;
    tensor_ = selection().tensor();
    evaluation_ = selection().evaluation();
    origin_.reset();
    job_.cancel();
    if (!coordinate || !tensor_ || !checkCoordinate(*coordinate, tensor_->shape())) return setSections({});

    // The old rows stay, greyed, so that what lies below them does not jump at every key.
    std::vector<NoteSection> stale = sections();
    for (NoteSection& section : stale) {
        for (NoteRow& row : section.rows)
            row = {{{textOf(row.spans), theme().faint}}, row.isCode, {}, {}, {}, row.indent};
    }
    setSections(stale.empty() ? std::vector<NoteSection>{{tr("Origin"),
                                                          {NoteRow::prose(tr("Following it back…"), theme().muted)}}}
                              : stale);
    const OriginQuery query{{*evaluation_->positionOf(selection().lineId()), selection().operationIndex()},
                            chosenLabel(selection()).toStdString(),
                            *tensor_,
                            *coordinate};
    job_.start(
        [evaluation = evaluation_, query](RunControl& control) { return originOf(*evaluation, query, control); },
        [this](Result<Origin> origin) {
            if (!origin)
                return setSections({{tr("Origin"), {NoteRow::prose(qText(origin.error().message), theme().failure)}}});
            origin_ = std::make_shared<const Origin>(*std::move(origin));
            maxRows_ = kFirstRows;
            showTree();
        });
}

std::vector<NoteRow> OriginTree::rowsOf(int index, int indent, const QString& remark) {
    constexpr int kLongestLabel = 40;
    const OriginCell& cell = origin_->cells[index];
    const QString label = ellipsized(qText(cell.label), kLongestLabel);
    NoteRow value = NoteRow::code(cellSpans(label, cell.tensor.axes, cell.coordinate, cell.content));
    if (cell.tensor.isPlainNumber && cell.content.value) value.spans = {{qText(cell.content.value->text())}};
    if (index != 0) value.spans.insert(value.spans.begin(), {QStringLiteral("← "), theme().faint});
    value.cell = CellRef::at(cell.tensor, cell.coordinate);
    NoteRow maker = NoteRow::prose(qText(makerText(cell)) + remark, theme().muted);
    for (NoteRow* row : {&value, &maker}) {
        row->indent = std::max(indent - 1, 0) + (row == &maker && index != 0 ? 1 : 0);
        row->highlight = index == origin_->born ? theme().failure : QColor();
        // A click on the first row also picks, which starts the search for another origin.
        row->onClick = [this, index, origin = origin_, evaluation = evaluation_] {
            origin_ = origin;
            evaluation_ = evaluation;
            open(index);
        };
    }
    if (!cell.tensor.isPlainNumber) return {value, maker};
    value.spans.push_back({u' ' + qText(makerText(cell)), theme().muted});
    return {value};
}

void OriginTree::showTree() {
    constexpr int kDeepestIndent = 6;
    NoteSection section{tr("Origin")};
    if (origin_->born) {
        NoteRow row{{{qText(birthText(*origin_)) + u' ', {}, true}, {tr("Show that step"), theme().accent}}};
        row.highlight = theme().failure;
        row.onClick = [this] { openCause(); };
        section.rows.push_back(row);
    }
    const std::vector<OriginRow> outline = outlineOf(*origin_, maxRows_ + 1);
    for (const OriginRow& line : std::span(outline).first(std::min(outline.size(), maxRows_))) {
        const QString remark = line.role.empty() ? QString() : tr("; the %1").arg(qText(line.role));
        for (NoteRow& row : rowsOf(line.cell, std::min(line.depth, kDeepestIndent),
                                   remark + (line.isRepeat ? tr("; as above") : QString())))
            section.rows.push_back(std::move(row));
    }
    if (outline.size() > maxRows_) {
        section.say(tr("Show more of its %1").arg(qCount(std::ssize(origin_->cells), "cell")), theme().accent);
        section.rows.back().onClick = [this] {
            maxRows_ *= 3;
            showTree();
        };
    }
    if (!origin_->isComplete) section.say(tr("More cells took part than are followed."), theme().muted);
    setSections({section});
}

void OriginTree::openCause() {
    if (origin_) open(origin_->born.value_or(0));
}

void OriginTree::open(int index) {
    // Choosing another line drops these.
    const std::shared_ptr<const Origin> origin = origin_;
    const EvaluationPtr evaluation = evaluation_;
    const OriginCell& cell = origin->cells[index];
    selection().choose(evaluation->lines()[cell.site.line]->id, cell.site.operation);
    if (const Trace* trace = selection().trace(); trace && checkCoordinate(cell.walked, trace->shape()))
        selection().setStep(trace->stepOf(cell.walked));
    Q_EMIT stepChosen();
}

}  // namespace stridescope
