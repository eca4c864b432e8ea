#pragma once

#include <QWidget>

#include "widgets/worksheet/card_list.h"
#include "widgets/worksheet/line_editor.h"

namespace stridescope {

/// The worksheet: its cards, an editor that lies over the card being edited, and one for a new line below them.
/// It changes no line itself. Its `actions()` belong in the Edit menu.
class WorksheetPanel : public QWidget {
    Q_OBJECT

public:
    /// `lines` outlives it. Call `list().refresh()` when they have changed.
    WorksheetPanel(const std::vector<Line>& lines, Selection& selection, QWidget* parent = nullptr);

    CardList& list() const { return *list_; }

    /// Whether an editor holds text that is in no line yet.
    bool hasDraft() const;
    /// Adds the text of the editors to the worksheet.
    void commitDrafts();
    /// Returns the lines as `commitDrafts` would leave them. The new ones have no ids.
    std::vector<Line> linesWithDrafts() const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    /// The lines of `text` are to take the place of `count` lines from `position` on.
    void replaceRequested(std::size_t position, std::size_t count, const QString& text);
    /// Rows of bare numbers were pasted, which would mean nothing as lines.
    void cellsPasted(const QString& text);
    void moveRequested(std::size_t from, std::size_t to);
    void rerunRequested(stridescope::LineId line);
    void draftChanged();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void addLineCommands();
    void addOrderCommands();
    /// Adds a command that gets the position of the chosen line. A local key works only while the list has the focus.
    QAction* addLineCommand(const QString& text, const QList<QKeySequence>& keys, bool isLocal,
                            const std::function<void(std::size_t)>& run);
    void edit(std::size_t position, int cursor, bool isInsertion);
    void endEdit(bool keepsText);
    /// Asks for the text to be inserted, and returns false if it was refused.
    bool requestInsertion(std::size_t position, const QString& text);
    void commitNewLine();
    void startNewLine();
    void placeEditors();

    const std::vector<Line>& lines_;
    Selection& selection_;
    CardList* list_;
    LineEditor* newLine_;
    LineEditor* editor_;
    /// The line that `editor_` rewrites, or below which it inserts; 0 while it is hidden.
    LineId edited_ = 0;
    bool isInserting_ = false;
};

}  // namespace stridescope
