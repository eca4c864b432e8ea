#include "widgets/worksheet/line_editor.h"

#include <QKeyEvent>
#include <QLabel>
#include <QMimeData>
#include <QPainter>
#include <QPlainTextEdit>
#include <QSyntaxHighlighter>
#include <QTextBlock>

#include "engine/syntax/line_splitting.h"
#include "engine/syntax/loop_syntax.h"
#include "engine/syntax/tokens.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"
#include "widgets/worksheet/card.h"
#include "widgets/worksheet/syntax_colours.h"

namespace stridescope {
namespace {

constexpr int kEditorInset = 8;
constexpr int kMaxOffersInSight = 6;
constexpr std::size_t kMaxOffers = 200;
constexpr int kMaxEditorRows = 8;
constexpr int kMaxRowsOfBlock = 20;
constexpr int kIndentWidth = 4;
/// A longer text is edited without colours or completions.
constexpr int kLongestAssisted = 4000;

class LineHighlighter : public QSyntaxHighlighter {
public:
    explicit LineHighlighter(QPlainTextEdit* field) : QSyntaxHighlighter(field->document()) {
        connect(field, &QPlainTextEdit::textChanged, this, [this, field] {
            const std::string text = field->toPlainText().left(kLongestAssisted).toStdString();
            std::vector<std::string> counters = counterNamesOf(isLoopBlock(text) ? text : "");
            if (counters == counters_) return;
            counters_ = std::move(counters);
            const QSignalBlocker unchanged(field);
            rehighlight();
        });
    }

protected:
    void highlightBlock(const QString& text) override {
        for (const QTextLayout::FormatRange& range :
             syntaxFormats(text.left(kLongestAssisted).toStdString(), counters_)) {
            setFormat(range.start, range.length, range.format);
        }
    }

private:
    std::vector<std::string> counters_;
};

/// Whether the code so far ends in the colon of a loop's head, so that a statement has yet to come.
bool awaitsStatement(const QString& text) {
    const std::string code = text.toStdString();
    std::vector<Token> tokens = tokenize(isLoopBlock(code) ? std::string_view(code) : "");
    std::erase_if(tokens,
                  [](const Token& token) { return token.kind == TokenKind::Comment || token.kind == TokenKind::End; });
    return !tokens.empty() && tokens.back().text == ":";
}

int indentOf(const QString& row) {
    return static_cast<int>(std::ranges::find_if(row, [](QChar letter) { return letter != u' '; }) - row.begin());
}

}  // namespace

class LineEditor::Field : public QPlainTextEdit {
public:
    explicit Field(LineEditor* editor) : QPlainTextEdit(editor), editor_(editor) {}

protected:
    void insertFromMimeData(const QMimeData* source) override {
        const std::string pasted = source->text().toStdString();
        if (splitIntoLines(pasted).size() <= 1)
            return insertPlainText(qText(pasted).remove(QRegularExpression("[\r\n]+$")));
        // Only the worksheet needs to lay out many lines.
        QString whole = toPlainText();
        const QTextCursor cursor = textCursor();
        whole.replace(cursor.selectionStart(), cursor.selectionEnd() - cursor.selectionStart(), qText(pasted));
        editor_->pasted_ = whole;
        Q_EMIT editor_->entered();
    }

private:
    LineEditor* editor_;
};

LineEditor::LineEditor(const QString& accessibleName, NameSource names, QWidget* parent)
    : QFrame(parent), field_(new Field(this)), nameSource_(std::move(names)) {
    setFocusProxy(field_);
    setFocusPolicy(Qt::ClickFocus);
    field_->setAccessibleName(accessibleName);
    field_->setTabChangesFocus(true);
    field_->setAcceptDrops(false);
    field_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    field_->document()->setDocumentMargin(1);
    field_->installEventFilter(this);
    offers_->setAccessibleName(tr("Completions"));
    offers_->setFocusPolicy(Qt::NoFocus);
    offers_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    offers_->hide();
    help_->setWordWrap(true);
    help_->hide();
    auto* highlighter = new LineHighlighter(field_);
    followTheme(this, [highlighter] { highlighter->rehighlight(); });

    connect(field_, &QPlainTextEdit::textChanged, this, [this] { offer(false); });
    connect(field_, &QPlainTextEdit::cursorPositionChanged, this, &LineEditor::closeOffers);
    connect(offers_, &QListWidget::currentRowChanged, this, &LineEditor::showHelp);
    connect(offers_, &QListWidget::clicked, this, [this](const QModelIndex& index) { take(index.row()); });
}

QString LineEditor::text() const {
    return pasted_.isEmpty() ? field_->toPlainText() : pasted_;
}

void LineEditor::setText(const QString& text, int cursor) {
    pasted_.clear();
    field_->setPlainText(text);
    QTextCursor place = field_->textCursor();
    place.setPosition(std::min(cursor, field_->document()->characterCount() - 1));
    field_->setTextCursor(place);
    closeOffers();
}

void LineEditor::offer(bool isAskedFor) {
    completions_ = {};
    const int cursor = field_->textCursor().position();
    if (field_->hasFocus() && cursor <= kLongestAssisted) {
        if (!names_) names_ = nameSource_();
        const std::string before = field_->toPlainText().left(cursor).toStdString();
        completions_ = completionsAt(before, static_cast<int>(before.size()), *names_);
        const std::string word = before.substr(completions_.word.first);
        // The first word of a line is mostly a new name, and a bound name that is complete needs nothing more.
        const bool isWanted = completions_.followsDot || (!word.empty() && completions_.word.first > 0);
        const bool isComplete = std::ranges::count(completions_.items, word, &Completion::text) > 0;
        if (!isAskedFor && (!isWanted || isComplete)) completions_.items.clear();
        if (completions_.items.size() > kMaxOffers) completions_.items.resize(kMaxOffers);
    }
    offers_->clear();
    for (const Completion& item : completions_.items) offers_->addItem(qText(item.title));
    offers_->setVisible(offers_->count() > 0);
    showHelp();
}

void LineEditor::closeOffers() {
    offer(false);
    completions_.items.clear();
    offers_->clear();
    offers_->hide();
    showHelp();
}

void LineEditor::take(int row) {
    const QString replacement = qText(completions_.items[row].text);
    QTextCursor cursor = field_->textCursor();
    const std::string before = text().left(cursor.position()).toStdString();
    cursor.setPosition(rangeOf(before, completions_.word, {}).start, QTextCursor::KeepAnchor);
    cursor.insertText(replacement);
    closeOffers();
}

void LineEditor::showHelp() {
    QString help;
    if (const std::size_t row = std::max(offers_->currentRow(), 0); row < completions_.items.size()) {
        help = qText(completions_.items[row].help);
    } else if (const Function* function = completions_.enclosing) {
        help = qText(function->signature()) + u'\n' + qText(function->help);
    }
    help_->setText(help);
    help_->setVisible(!help.isEmpty());
    Q_EMIT changed();
    placeParts();
}

/// An empty editor leaves undo and the keys of the transport to the window.
bool LineEditor::leavesToWindow(const QKeyEvent& key) const {
    if (key.matches(QKeySequence::Undo) || key.matches(QKeySequence::Redo)) return field_->document()->isEmpty();
    static constexpr std::array kTransport{Qt::Key_Left, Qt::Key_Right, Qt::Key_Home, Qt::Key_End};
    return field_->document()->isEmpty() && std::ranges::count(kTransport, key.key()) > 0;
}

bool LineEditor::handleCompletionKey(const QKeyEvent& key) {
    const int count = offers_->count();
    const int row = offers_->currentRow();
    switch (key.key()) {
        case Qt::Key_Down: offers_->setCurrentRow((row + 1) % count); return true;
        case Qt::Key_Up: offers_->setCurrentRow((row > 0 ? row : count) - 1); return true;
        case Qt::Key_Tab: take(std::max(row, 0)); return true;
        case Qt::Key_Escape: closeOffers(); return true;
        case Qt::Key_Return:
        case Qt::Key_Enter:
            if (row >= 0) take(row);
            return row >= 0;
        default: return false;
    }
}

bool LineEditor::isOnHead() const {
    const QTextCursor cursor = field_->textCursor();
    return awaitsStatement(cursor.block().text().left(cursor.positionInBlock()));
}

void LineEditor::startRow() {
    const int indent = indentOf(field_->textCursor().block().text()) + (isOnHead() ? kIndentWidth : 0);
    field_->insertPlainText(u'\n' + QString(indent, u' '));
    closeOffers();
}

// In the first row, Tab moves the focus as everywhere.
bool LineEditor::handleIndentKey(const QKeyEvent& key) {
    QTextCursor cursor = field_->textCursor();
    const int indent = indentOf(cursor.block().text());
    const bool isInIndent =
        !cursor.hasSelection() && cursor.positionInBlock() > 0 && cursor.positionInBlock() <= indent;
    const bool goesOut = key.key() == Qt::Key_Backtab || (key.key() == Qt::Key_Backspace && isInIndent);
    if (cursor.blockNumber() == 0 || (key.key() != Qt::Key_Tab && !goesOut)) return false;
    const int level = goesOut ? std::max(indent - 1, 0) / kIndentWidth : indent / kIndentWidth + 1;
    cursor.movePosition(QTextCursor::StartOfBlock);
    cursor.movePosition(QTextCursor::Right, QTextCursor::KeepAnchor, indent);
    cursor.insertText(QString(level * kIndentWidth, u' '));
    closeOffers();
    return true;
}

bool LineEditor::handleKey(const QKeyEvent& key) {
    if (offers_->count() > 0 && handleCompletionKey(key)) return true;
    if (isLoopBlock(field_->toPlainText().left(kLongestAssisted).toStdString()) && handleIndentKey(key)) return true;
    if (key.key() == Qt::Key_Space && key.modifiers() == Qt::ControlModifier) {
        offer(true);
    } else if (key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter) {
        const bool goesOn = key.modifiers().testFlag(Qt::ShiftModifier) || (awaitsStatement(text()) && isOnHead());
        goesOn ? startRow() : Q_EMIT entered();
    } else if (key.key() == Qt::Key_Escape) {
        Q_EMIT escaped();
    } else if (key.key() == Qt::Key_Up && !field_->textCursor().movePosition(QTextCursor::Up)) {
        Q_EMIT steppedUp();
    } else {
        return false;
    }
    return true;
}

bool LineEditor::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride) {
        const auto& key = *static_cast<QKeyEvent*>(event);
        if (leavesToWindow(key)) return true;
        if (key.modifiers() == Qt::NoModifier && (key.key() < Qt::Key_F1 || key.key() > Qt::Key_F35)) event->accept();
    } else if (event->type() == QEvent::KeyPress) {
        return handleKey(*static_cast<QKeyEvent*>(event));
    } else if (event->type() == QEvent::FocusOut) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        closeOffers();
        if (reason != Qt::ActiveWindowFocusReason && reason != Qt::PopupFocusReason) Q_EMIT left();
    }
    if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut) update();
    return false;
}

std::array<int, 3> LineEditor::partHeights(int width) const {
    const int inner = width - 2 * theme().px(kEditorInset);
    QString text = field_->toPlainText().left(kLongestAssisted) + u'x';
    const int most = text.contains(u'\n') ? kMaxRowsOfBlock : kMaxEditorRows;
    const int rows = wrapSpans({{text.replace(u'\n', QChar::LineSeparator)}}, lineFont(), inner - 4)->lineCount();
    const int gap = theme().px(5);
    return {std::min(rows, most) * qCeil(QFontMetricsF(lineFont()).lineSpacing()) + 4,
            offers_->isHidden() ? 0 : std::min(offers_->count(), kMaxOffersInSight) * offers_->sizeHintForRow(0) + gap,
            help_->isHidden() ? 0 : help_->heightForWidth(inner) + gap};
}

int LineEditor::heightForWidth(int width) const {
    const auto [field, offers, help] = partHeights(width);
    return field + offers + help + 2 * theme().px(kEditorInset) - 2;
}

void LineEditor::placeParts() {
    const int inset = theme().px(kEditorInset);
    const int gap = theme().px(5);
    const auto [field, offers, help] = partHeights(width());
    field_->setGeometry(inset, inset - 1, width() - 2 * inset, field);
    offers_->setGeometry(inset, field_->y() + field + gap, field_->width(), std::max(offers - gap, 0));
    help_->setGeometry(inset, field_->y() + field + offers + gap, field_->width(), std::max(help - gap, 0));
}

void LineEditor::resizeEvent(QResizeEvent* /*event*/) {
    placeParts();
}

void LineEditor::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(field_->hasFocus() ? QPen(theme().accent, 1.6) : QPen(theme().grid));
    painter.setBrush(theme().paper);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.8, 0.8, -0.8, -0.8), theme().px(6), theme().px(6));
}

}  // namespace stridescope
