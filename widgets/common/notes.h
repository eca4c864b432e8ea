#pragma once

#include <QTextLayout>

#include "widgets/common/cell_widget.h"
#include "widgets/common/spans.h"

namespace stridescope {

struct NoteRow {
    Spans spans;
    bool isCode = false;
    /// If valid, the row lies on a tint of this colour. Neighbours with the same colour share one block.
    QColor highlight;
    /// The row lights up with this cell; hovering and clicking the row hover and pick it.
    std::optional<CellRef> cell;
    std::function<void()> onClick;
    /// The depth of the row in a tree.
    int indent = 0;

    static NoteRow prose(const QString& text, const QColor& colour = {}) { return {{{text, colour}}}; }
    static NoteRow code(Spans spans) { return {std::move(spans), true}; }
    static NoteRow code(const QString& text) { return code(Spans{{text}}); }
};

struct NoteSection {
    QString title;
    std::vector<NoteRow> rows;

    /// Adds a row of prose.
    void say(const QString& text, const QColor& colour = {}) { rows.push_back(NoteRow::prose(text, colour)); }
};

/// The Inspector's text: titled sections of rows, wrapped to its width. It is as tall as they need.
class Notes : public CellWidget {
public:
    explicit Notes(Selection& selection, QWidget* parent = nullptr);

    /// Replaces the text. Sections without rows are left out.
    void setSections(std::vector<NoteSection> sections);
    const std::vector<NoteSection>& sections() const { return sections_; }

    /// Returns a line for each title and row. The context menu copies it, and screen readers get it.
    QString plainText() const;
    /// Returns where the first row that holds this text is, or an empty rectangle.
    QRect rowRect(const QString& text) const;

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    struct Placed {
        /// Null for a title.
        const NoteRow* row = nullptr;
        QRectF area;
        QPointF origin;
        std::unique_ptr<QTextLayout> layout;
    };

    const std::vector<Placed>& placedFor(int width) const;
    const NoteRow* rowAt(const QPointF& point) const;
    void invalidate();

    std::vector<NoteSection> sections_;
    mutable std::vector<Placed> placed_;
    mutable int placedWidth_ = -1;
};

}  // namespace stridescope
