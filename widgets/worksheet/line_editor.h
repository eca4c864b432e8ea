#pragma once

#include <QFrame>
#include <QListWidget>

#include "engine/worksheet/completion.h"
#include "widgets/common/controls.h"

class QPlainTextEdit;

namespace stridescope {

/// The field in which a line is typed: in colour, wrapped, with completions and the current function's help below it.
/// Tab takes a completion. Enter takes one only after the arrow keys chose it, and otherwise ends the line.
/// In a `for` block, Enter starts an indented row until there is a statement, and Tab and Backspace go by levels.
class LineEditor : public QFrame {
    Q_OBJECT

public:
    using NameSource = std::function<std::vector<Evaluation::Binding>()>;

    LineEditor(const QString& accessibleName, NameSource names, QWidget* parent);

    QPlainTextEdit* field() const { return field_; }
    QString text() const;
    /// Replaces the text, and clears the editor's own undo steps. A cursor past the end is at the end.
    void setText(const QString& text, int cursor = std::numeric_limits<int>::max());
    /// Drops the cached names for completion, which are fetched again when they are next needed.
    void forgetNames() { names_.reset(); }

    int heightForWidth(int width) const override;

Q_SIGNALS:
    /// The line was ended by Enter, or by pasting several lines.
    void entered();
    void escaped();
    /// The focus went elsewhere in the window.
    void left();
    /// Up was pressed in the first row.
    void steppedUp();
    /// The text or the height changed.
    void changed();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Field;

    bool leavesToWindow(const QKeyEvent& key) const;
    bool handleKey(const QKeyEvent& key);
    bool handleCompletionKey(const QKeyEvent& key);
    bool handleIndentKey(const QKeyEvent& key);
    /// Whether the cursor stands after the colon of a loop.
    bool isOnHead() const;
    void startRow();
    void offer(bool isAskedFor);
    void closeOffers();
    void take(int row);
    void showHelp();
    std::array<int, 3> partHeights(int width) const;
    void placeParts();

    QPlainTextEdit* field_;
    QListWidget* offers_ = new QListWidget(this);
    QLabel* help_ = makeLabel({}, TextRole::Caption, this);
    NameSource nameSource_;
    std::optional<std::vector<Evaluation::Binding>> names_;
    Completions completions_;
    /// The whole text, from a paste of several lines until it is taken.
    QString pasted_;
};

}  // namespace stridescope
