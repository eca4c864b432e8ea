#include "app/desktop/matrix_paste.h"

#include "app/desktop/dialogs.h"
#include "engine/io/text_matrix.h"
#include "engine/syntax/load_line.h"
#include "widgets/common/qt_text.h"
#include "widgets/files/assumption_bar.h"

namespace stridescope {

void MatrixPaste::paste(const QString& text) {
    if (text.trimmed().isEmpty()) return Q_EMIT failed(tr("The clipboard holds no text."));
    reading_.start(
        [text](RunControl& control) { return io::textMatrixOf(text.toStdString(), "The clipboard", control); },
        [this](const Result<io::TensorFilePtr>& matrix) {
            if (!matrix) return Q_EMIT failed(qText(matrix.error().message));
            if (const auto reading = askHowToRead((*matrix)->members()[0])) spell(*matrix, *reading);
        });
}

std::optional<io::Reading> MatrixPaste::askHowToRead(const io::Member& member) const {
    if (member.alternatives.empty()) return io::Reading();
    std::vector<io::Reading> readings = member.alternatives;
    if (!member.failure) readings.insert(readings.begin(), io::Reading());
    QStringList titles;
    for (const io::Reading& reading : readings) titles << titleOf(reading);
    const std::optional<int> chosen =
        askWhich(window_, tr("How are the cells to be read?"),
                 qText(member.failure ? member.failure->message : member.assumption), titles);
    return chosen ? std::optional(readings[*chosen]) : std::nullopt;
}

void MatrixPaste::spell(const io::TensorFilePtr& matrix, const io::Reading& reading) {
    reading_.start(
        [matrix, reading](RunControl& control) -> Result<std::string> {
            const Tensor tensor = TRY(matrix->load(0, reading, 1, control));
            const HeldTensor held = TRY(hold(tensor, control));
            const std::string assumption = TRY(matrix->describe(0, reading, control)).assumption;
            return TRY(literalOf(held)) + (assumption.empty() ? "" : "  # " + assumption);
        },
        [this](const Result<std::string>& expression) {
            Q_EMIT expression ? spelled(qText(*expression)) : failed(qText(expression.error().message));
        });
}

}  // namespace stridescope
