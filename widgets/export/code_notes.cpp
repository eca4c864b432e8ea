#include "widgets/export/code_notes.h"

#include "engine/codegen/python_code.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

NoteSection codeSection(Library library, const PythonCode& code) {
    constexpr qsizetype kMaxRows = 8;
    constexpr qsizetype kLongestRow = 240;
    NoteSection section{QObject::tr("In %1").arg(qText(nameOf(library)))};
    const QStringList rows = qText(code.statements).split(u'\n', Qt::SkipEmptyParts);
    // One space for each level of indentation keeps a block readable in a narrow column.
    for (const QString& row : rows.mid(0, kMaxRows))
        section.rows.push_back(NoteRow::code(ellipsized(QString(row).replace("    ", " "), kLongestRow)));
    if (rows.size() > kMaxRows) section.rows.push_back(NoteRow::code(QStringLiteral("…")));
    return section;
}

}  // namespace

void CodeNotes::appendTo(std::vector<NoteSection>& sections) {
    const EvaluationPtr& evaluation = selection_.evaluation();
    if (evaluation_.lock() == evaluation && line_ == selection_.lineId()) {
        sections.insert(sections.end(), sections_.begin(), sections_.end());
        return;
    }
    evaluation_ = evaluation;
    line_ = selection_.lineId();
    sections_.clear();
    if (!selection_.line() || selection_.line()->failure) return translating_.cancel();
    translating_.start(
        [evaluation, position = evaluation->positionOf(line_)](RunControl& control) {
            std::vector<NoteSection> made;
            for (const Library library : {Library::NumPy, Library::PyTorch}) {
                if (const Result<PythonCode> code = pythonCodeOf(*evaluation, {library, position}, control))
                    made.push_back(codeSection(library, *code));
            }
            return made;
        },
        [this](std::vector<NoteSection> made) {
            sections_ = std::move(made);
            onChange_();
        });
}

}  // namespace stridescope
