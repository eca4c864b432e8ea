#include "app/desktop/matrix_paste.h"

#include <QMessageBox>
#include <QPushButton>

#include "engine/io/text_matrix.h"
#include "engine/worksheet/load_line.h"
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
    QMessageBox box(QMessageBox::Question, tr("Paste as tensor"), {}, QMessageBox::Cancel, &window_);
    box.setTextFormat(Qt::PlainText);
    box.setText(qText(member.failure ? member.failure->message : member.assumption));
    QList<QAbstractButton*> buttons;
    for (const io::Reading& reading : readings) buttons << box.addButton(titleOf(reading), QMessageBox::AcceptRole);
    box.exec();
    const qsizetype chosen = buttons.indexOf(box.clickedButton());
    return chosen < 0 ? std::nullopt : std::optional(readings[chosen]);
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
