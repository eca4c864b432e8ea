#pragma once

#include <QTextEdit>

namespace stridescope {

/// Read-only prose, large enough for a projector. Whatever it is given stays text: HTML is shown as it was typed, an
/// image leaves only a word, and a link only its label.
class PageText : public QTextEdit {
public:
    explicit PageText(QWidget* parent = nullptr);

    /// Sets the function that writes the text through the `add` functions. It is called again when the theme or the
    /// room changes, since the type grows with the room.
    void setContent(std::function<void()> write);

    void addHeading(const QString& text);
    /// A label stands in bold before it. News is scrolled into sight, as a callout is.
    void addMarkdown(const QString& markdown, const QString& label = {}, bool isNews = false);
    /// Adds a line with a remark below it.
    void addEntry(const QString& title, const QString& remark, const QColor& colour);
    /// Adds worksheet lines, and marks the last.
    void addCode(const QStringList& lines);
    /// Adds a box on a tint of the colour, which the bold `lead` has too.
    void addCallout(const QString& question, const QString& lead, const QString& text, const QColor& colour);

protected:
    QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return {}; }
    /// Copies plain text, so that code from a page can be pasted into the worksheet.
    QMimeData* createMimeDataFromSelection() const override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QTextCursor newBlock(QTextBlockFormat format, int spaceAbove);

    void rewrite();
    /// Scrolls as little as shows the callout and what follows it.
    void showCallout();
    double fittingZoom() const;

    std::function<void()> write_;
    double zoom_ = 1;
    /// The position of the callout in the document.
    std::optional<int> callout_;
};

}  // namespace stridescope
