#include "widgets/worksheet/worksheet_panel.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QPlainTextEdit>
#include <QRegularExpression>

#include "engine/syntax/line_splitting.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

bool looksLikeCells(const QString& text) {
    static const QRegularExpression kCode(R"([=(\[])");
    static const QRegularExpression kEndsInNumbers(R"((\t|^|[,; ])([-+]?[\d.,]*\d(e[-+]?\d+)?|nan|-?inf)$)",
                                                   QRegularExpression::CaseInsensitiveOption);
    const QString cells = text.trimmed();
    const QString lastRow = cells.mid(cells.lastIndexOf(u'\n') + 1);
    // Only the heading may have brackets, around its units.
    return (cells.contains(u'\t') || cells.contains(u'\n')) && !lastRow.startsWith(u'#') && !cells.contains(u'=') &&
           !cells.mid(cells.indexOf(u'\n') + 1).contains(kCode) && lastRow.right(64).contains(kEndsInNumbers);
}

}  // namespace

WorksheetPanel::WorksheetPanel(const std::vector<Line>& lines, Selection& selection, QWidget* parent)
    : QWidget(parent), lines_(lines), selection_(selection), list_(new CardList(lines, selection, this)) {
    setAccessibleName(tr("Worksheet"));
    setRole(this, TextRole::Panel);
    setRole(list_, TextRole::Panel);
    const auto namesBefore = [this](std::size_t position) { return selection_.evaluation()->bindingsBefore(position); };
    newLine_ = new LineEditor(tr("New line"), [this, namesBefore] { return namesBefore(lines_.size()); }, this);
    newLine_->field()->setPlaceholderText(tr("Type a line…"));
    editor_ = new LineEditor(
        tr("Edited line"),
        [this, namesBefore] { return namesBefore(positionIn(lines_, edited_).value_or(0) + (isInserting_ ? 1 : 0)); },
        this);
    editor_->hide();

    for (LineEditor* editor : {newLine_, editor_}) {
        connect(&selection, &Selection::evaluationChanged, editor, &LineEditor::forgetNames);
        connect(editor, &LineEditor::changed, this, &WorksheetPanel::placeEditors);
        connect(editor, &LineEditor::changed, this, &WorksheetPanel::draftChanged);
    }
    connect(newLine_, &LineEditor::entered, this, &WorksheetPanel::commitNewLine);
    connect(newLine_, &LineEditor::escaped, list_, qOverload<>(&QWidget::setFocus));
    connect(newLine_, &LineEditor::steppedUp, list_, qOverload<>(&QWidget::setFocus));
    connect(editor_, &LineEditor::entered, this, [this] { endEdit(true); });
    connect(editor_, &LineEditor::left, this, [this] { endEdit(true); });
    connect(editor_, &LineEditor::escaped, this, [this] { endEdit(false); });
    connect(list_, &CardList::shifted, this, &WorksheetPanel::placeEditors);
    connect(list_, &CardList::moveRequested, this, &WorksheetPanel::moveRequested);
    connect(list_, &CardList::steppedPastEnd, this, &WorksheetPanel::startNewLine);
    connect(list_, &CardList::editRequested, this, [this](std::size_t at, int cursor) { edit(at, cursor, false); });

    addLineCommands();
    addOrderCommands();
    list_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(list_, &QWidget::customContextMenuRequested, this,
            [this](const QPoint& point) { QMenu::exec(actions(), list_->mapToGlobal(point), nullptr, this); });
}

QAction* WorksheetPanel::addLineCommand(const QString& text, const QList<QKeySequence>& keys, bool isLocal,
                                        const std::function<void(std::size_t)>& run) {
    QAction* action = addAction(text, this, [this, run] {
        endEdit(true);
        if (const std::optional<std::size_t> position = list_->chosenPosition()) run(*position);
    });
    action->setShortcuts(keys);
    if (isLocal) action->setShortcutContext(Qt::WidgetShortcut);
    list_->addAction(action);
    const auto enable = [this, action] { action->setEnabled(selection_.lineId() != 0); };
    connect(&selection_, &Selection::operationChanged, action, enable);
    enable();
    return action;
}

void WorksheetPanel::addLineCommands() {
    constexpr int kAtEnd = std::numeric_limits<int>::max();
    const auto copy = [this](std::size_t at) { QApplication::clipboard()->setText(qText(lines_[at].text)); };
    addAction(tr("&New line"), Qt::CTRL | Qt::Key_L, this, &WorksheetPanel::startNewLine);
    addLineCommand(tr("&Insert line below"), {Qt::CTRL | Qt::Key_Return}, false,
                   [this](std::size_t at) { edit(at, 0, true); });
    addLineCommand(tr("&Edit line"), {Qt::Key_Return, Qt::Key_Enter, Qt::Key_F2}, true,
                   [this](std::size_t at) { edit(at, kAtEnd, false); });
    addLineCommand(tr("Cu&t line"), {QKeySequence::Cut}, true, [this, copy](std::size_t at) {
        copy(at);
        Q_EMIT replaceRequested(at, 1, {});
    });
    addLineCommand(tr("&Copy line"), {QKeySequence::Copy}, true, copy);
    QAction* paste = addAction(tr("&Paste lines"), QKeySequence::Paste, this, [this] {
        const std::optional<std::size_t> chosen = list_->chosenPosition();
        requestInsertion(chosen ? *chosen + 1 : lines_.size(), QApplication::clipboard()->text());
    });
    paste->setShortcutContext(Qt::WidgetShortcut);
    list_->addAction(paste);
    addLineCommand(tr("D&uplicate line"), {Qt::CTRL | Qt::Key_D}, false,
                   [this](std::size_t at) { Q_EMIT replaceRequested(at + 1, 0, qText(lines_[at].text)); });
    addLineCommand(tr("&Delete line"), {Qt::Key_Delete}, true,
                   [this](std::size_t at) { Q_EMIT replaceRequested(at, 1, {}); });
    addLineCommand(tr("Run line &again"), {Qt::CTRL | Qt::Key_R}, false,
                   [this](std::size_t at) { Q_EMIT rerunRequested(lines_[at].id); });
}

void WorksheetPanel::addOrderCommands() {
    const auto chooseOperation = [this](int distance) {
        const int operation = selection_.operationIndex() + distance;
        if (selection_.line() && operation >= 0 && operation < std::ssize(selection_.line()->operations)) {
            selection_.choose(selection_.lineId(), operation);
        }
    };
    addAction(QString())->setSeparator(true);
    addLineCommand(tr("Move line up"), {Qt::ALT | Qt::Key_Up}, false, [this](std::size_t at) {
        if (at > 0) Q_EMIT moveRequested(at, at - 1);
    });
    addLineCommand(tr("Move line down"), {Qt::ALT | Qt::Key_Down}, false, [this](std::size_t at) {
        if (at + 1 < lines_.size()) Q_EMIT moveRequested(at, at + 1);
    });
    addLineCommand(tr("Previous line"), {Qt::CTRL | Qt::Key_Up}, false,
                   [this](std::size_t at) { list_->choosePosition(static_cast<Index>(at) - 1); });
    addLineCommand(tr("Next line"), {Qt::CTRL | Qt::Key_Down}, false,
                   [this](std::size_t at) { list_->choosePosition(static_cast<Index>(at) + 1); });
    addLineCommand(tr("Previous operation of the line"), {Qt::ALT | Qt::Key_Left}, false,
                   [chooseOperation](std::size_t) { chooseOperation(-1); });
    addLineCommand(tr("Next operation of the line"), {Qt::ALT | Qt::Key_Right}, false,
                   [chooseOperation](std::size_t) { chooseOperation(1); });
}

bool WorksheetPanel::hasDraft() const {
    if (!newLine_->text().trimmed().isEmpty()) return true;
    const std::optional<std::size_t> position = edited_ != 0 ? positionIn(lines_, edited_) : std::nullopt;
    return edited_ != 0 && editor_->text() != (position && !isInserting_ ? qText(lines_[*position].text) : QString());
}

void WorksheetPanel::commitDrafts() {
    endEdit(true);
    commitNewLine();
}

std::vector<Line> WorksheetPanel::linesWithDrafts() const {
    std::vector<Line> all = lines_;
    const auto insert = [&all](std::size_t position, const QString& text) {
        if (text.trimmed().isEmpty()) return;
        for (std::string& each : splitIntoLines(text.toStdString()))
            all.insert(all.begin() + static_cast<Index>(position++), {0, std::move(each)});
    };
    if (edited_ != 0) {
        const std::optional<std::size_t> position = positionIn(lines_, edited_);
        insert(position ? *position + 1 : all.size(), editor_->text());
        if (position && !isInserting_) all.erase(all.begin() + static_cast<Index>(*position));
    }
    insert(all.size(), newLine_->text());
    return all;
}

void WorksheetPanel::startNewLine() {
    if (parentWidget()) parentWidget()->show();
    if (!lines_.empty()) list_->scrollTo(lines_.size() - 1);
    newLine_->setFocus();
}

bool WorksheetPanel::requestInsertion(std::size_t position, const QString& text) {
    if (looksLikeCells(text)) {
        Q_EMIT cellsPasted(text);
        return true;
    }
    const std::size_t before = lines_.size();
    Q_EMIT replaceRequested(position, 0, text);
    return lines_.size() > before;
}

void WorksheetPanel::commitNewLine() {
    const QString text = newLine_->text();
    const bool isTaken = text.trimmed().isEmpty() || requestInsertion(lines_.size(), text);
    newLine_->setText(isTaken ? QString() : text.trimmed());
}

void WorksheetPanel::edit(std::size_t position, int cursor, bool isInsertion) {
    if (parentWidget()) parentWidget()->show();
    edited_ = lines_[position].id;
    isInserting_ = isInsertion;
    list_->scrollTo(position);
    editor_->forgetNames();
    editor_->show();
    editor_->raise();
    editor_->setFocus();
    editor_->setText(isInsertion ? QString() : qText(lines_[position].text), cursor);
}

void WorksheetPanel::endEdit(bool keepsText) {
    const LineId line = std::exchange(edited_, 0);
    if (line == 0) return;
    if (editor_->hasFocus()) list_->setFocus();
    editor_->hide();
    const QString text = editor_->text();
    const std::optional<std::size_t> position = positionIn(lines_, line);
    if (keepsText && position && !isInserting_) {
        if (text != qText(lines_[*position].text)) Q_EMIT replaceRequested(*position, 1, text);
    } else if (keepsText) {
        // If its line went away meanwhile, the text becomes a new last line.
        requestInsertion(position ? *position + 1 : lines_.size(), text);
    }
    Q_EMIT draftChanged();
}

void WorksheetPanel::placeEditors() {
    const QRect column = list_->column();
    const int margin = theme().px(8);
    const auto place = [&](LineEditor& editor, int top, int leastHeight) {
        const int needed = std::max(editor.heightForWidth(column.width()), leastHeight);
        editor.setGeometry(column.left(), std::max(std::min(top, height() - margin - needed), 0), column.width(),
                           needed);
    };
    // Room for one row is kept; completions and further rows grow over the cards.
    list_->setFooterHeight(theme().px(32) + margin);
    place(*newLine_, list_->contentBottom(), 0);
    const std::optional<std::size_t> position = edited_ != 0 ? positionIn(lines_, edited_) : std::nullopt;
    if (!position) return;
    const QRect card = list_->cardRect(*position);
    const int top = card.isEmpty() ? editor_->y() : isInserting_ ? card.bottom() + margin / 2 : card.top();
    place(*editor_, top, isInserting_ ? 0 : card.height());
}

void WorksheetPanel::resizeEvent(QResizeEvent* /*event*/) {
    list_->setGeometry(rect());
    placeEditors();
}

QSize WorksheetPanel::sizeHint() const {
    return {theme().px(320), theme().px(400)};
}

QSize WorksheetPanel::minimumSizeHint() const {
    return {200, 120};
}

}  // namespace stridescope
