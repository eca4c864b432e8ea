#include "widgets/files/assumption_bar.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QPainter>

#include "engine/syntax/load_line.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

std::vector<io::Reading> otherReadingsOf(const std::filesystem::path& path, const LoadCall& call, RunControl& control) {
    const io::TensorFilePtr file = io::TensorFile::open(path, control).value_or(nullptr);
    if (!file) return {};
    const std::size_t member = call.member ? file->find(*call.member).value_or(file->members().size()) : 0;
    return member < file->members().size() ? file->members()[member].alternatives : std::vector<io::Reading>();
}

}  // namespace

QString titleOf(const io::Reading& reading) {
    if (reading.dtype) return QObject::tr("As %1").arg(qText(nameOf(*reading.dtype)));
    if (reading.decimal)
        return *reading.decimal == ',' ? QObject::tr("With a decimal comma") : QObject::tr("With a decimal point");
    if (reading.skipRows) return QObject::tr("From line %1 on").arg(*reading.skipRows + 1);
    if (reading.skipColumns) return QObject::tr("From column %1 on").arg(*reading.skipColumns + 1);
    if (reading.keepsEmptyRows == true) return QObject::tr("With empty rows as NaN");
    return QObject::tr("As assumed");
}

AssumptionBar::AssumptionBar(const Selection& selection) : selection_(selection) {
    change_->setMenu(new QMenu(change_));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(theme().px(14), theme().px(6), theme().px(10), theme().px(6));
    row->addWidget(text_, 1);
    row->addWidget(change_);
    connect(&selection, &Selection::operationChanged, this, &AssumptionBar::follow);
    hide();
}

void AssumptionBar::follow() {
    if (std::exchange(line_, selection_.line()) == line_) return;
    asking_.cancel();
    QStringList notes;
    const bool hasFailed =
        line_ && line_->failure && line_->failureOrigin == line_->id && line_->failure->operation == "load";
    for (const std::string& note : line_ ? line_->assumptions() : std::vector<std::string>()) notes << qText(note);
    text_->setText(hasFailed ? tr("The file does not say how it is to be read.") : notes.join(u' '));
    change_->hide();
    setVisible(!notes.isEmpty() && !hasFailed);
    if ((notes.isEmpty() && !hasFailed) || line_->files.empty()) return;
    if (const std::optional<LoadCall> call = LoadCall::in(line_->text)) {
        asking_.start(
            [path = line_->files.front(), call](RunControl& control) { return otherReadingsOf(path, *call, control); },
            [this](const std::vector<io::Reading>& readings) { offer(readings); });
    }
}

void AssumptionBar::offer(const std::vector<io::Reading>& readings) {
    QMenu& menu = *change_->menu();
    menu.clear();
    for (const io::Reading& reading : readings) {
        const std::string rewritten = withReading(line_->text, reading);
        if (rewritten == line_->text) continue;
        menu.addAction(titleOf(reading), this,
                       [this, id = line_->id, rewritten] { Q_EMIT rewriteRequested(id, qText(rewritten)); });
    }
    if (menu.isEmpty()) return;
    change_->show();
    show();
}

void AssumptionBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).fillRect(rect(), theme().tint(theme().read));
}

}  // namespace stridescope
