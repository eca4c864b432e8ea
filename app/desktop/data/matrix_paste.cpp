#include "app/desktop/data/matrix_paste.h"

#include "app/desktop/frame/dialogs.h"
#include "engine/io/text_matrix.h"
#include "engine/syntax/load_line.h"
#include "widgets/common/qt_text.h"
#include "widgets/files/assumption_bar.h"

namespace stridescope {

void MatrixPaste::paste(const QString& text) {
    if (text.trimmed().isEmpty())
        return reportFailure(workspace_.window(), QObject::tr("The clipboard holds no text."));
    reading_.start(
        [text](RunControl& control) { return io::textMatrixOf(text.toStdString(), "The clipboard", control); },
        [this](const Result<io::TensorFilePtr>& matrix) {
            if (!matrix) return reportFailure(workspace_.window(), qText(matrix.error().message));
            if (const auto reading = askHowToRead((*matrix)->members()[0])) addLine(*matrix, *reading);
        });
}

std::optional<io::Reading> MatrixPaste::askHowToRead(const io::Member& member) const {
    if (member.alternatives.empty()) return io::Reading();
    std::vector<io::Reading> readings = member.alternatives;
    if (!member.failure) readings.insert(readings.begin(), io::Reading());
    QStringList titles;
    for (const io::Reading& reading : readings) titles << titleOf(reading);
    const std::optional<int> chosen =
        askWhich(workspace_.window(), QObject::tr("How are the cells to be read?"),
                 qText(member.failure ? member.failure->message : member.assumption), titles);
    return chosen ? std::optional(readings[*chosen]) : std::nullopt;
}

void MatrixPaste::addLine(const io::TensorFilePtr& matrix, const io::Reading& reading) {
    reading_.start(
        [matrix, reading](RunControl& control) -> Result<std::string> {
            const Tensor tensor = TRY(matrix->load(0, reading, 1, control));
            const HeldTensor held = TRY(hold(tensor, control));
            const std::string assumption = TRY(matrix->describe(0, reading, control)).assumption;
            return TRY(literalOf(held)) + (assumption.empty() ? "" : "  # " + assumption);
        },
        [this](const Result<std::string>& expression) {
            if (!expression) return reportFailure(workspace_.window(), qText(expression.error().message));
            workspace_.addLines(
                qText(unusedName(*workspace_.selection().evaluation(), "pasted") + " = " + *expression));
            workspace_.tabs().showView("values");
        });
}

}  // namespace stridescope
