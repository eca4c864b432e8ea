#include "app/desktop/help/manual_browser.h"

#include <QAbstractTextDocumentLayout>
#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>

#include "app/desktop/help/manual.h"
#include "app/desktop/help/typesetting.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

/// Scales a picture smoothly, and draws a line around it. A document would drop pixels, and small type with them.
QImage framed(const QImage& picture, QSize size, double pixelRatio) {
    // With its palette, it would be dithered.
    QImage image = picture.convertToFormat(QImage::Format_RGB32)
                       .scaled(size * pixelRatio, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    QPainter painter(&image);
    painter.setPen(theme().grid);
    painter.drawRect(image.rect().adjusted(0, 0, -1, -1));
    painter.end();
    image.setDevicePixelRatio(pixelRatio);
    return image;
}

}  // namespace

ManualBrowser::ManualBrowser() {
    setAccessibleName(tr("Page"));
    setFrameShape(QFrame::NoFrame);
    // If it came and went, pictures would change their size, and with it the need for it.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    // Qt would hand a link that it does not know to another program.
    setOpenLinks(false);
    connect(this, &QTextBrowser::anchorClicked, this, &ManualBrowser::open);
    followTheme(this, [this] { display({page_, verticalScrollBar()->value()}); });
}

void ManualBrowser::open(QUrl place) {
    if (place.isRelative() && place.path().isEmpty()) place.setPath(page_);
    if (manual::resourceOf(place).isEmpty()) return;
    if (!page_.isEmpty() && (place.path() != page_ || place.hasFragment()))
        history_.push_back({page_, verticalScrollBar()->value()});
    display({place.path(), 0});
    scrollToAnchor(place.fragment());
}

void ManualBrowser::goBack() {
    if (canGoBack()) display(history_.takeLast());
}

bool ManualBrowser::findInManual(const QString& text, bool isBackward) {
    const QTextDocument::FindFlags flags = isBackward ? QTextDocument::FindBackward : QTextDocument::FindFlags();
    const auto findHere = [&] {
        if (!find(text, flags)) return false;
        verticalScrollBar()->setValue(verticalScrollBar()->value() + cursorRect().top() - viewport()->height() / 3);
        return true;
    };
    if (findHere()) return true;

    std::vector<manual::Entry> pages = manual::contents();
    if (isBackward) std::ranges::reverse(pages);
    const auto current = std::ranges::find(pages, page_, &manual::Entry::page);
    if (current != pages.end()) std::ranges::rotate(pages, current + 1);
    for (const manual::Entry& entry : pages) {
        QTextDocument words;
        typeset(words, manual::markdownOf(entry.page));
        if (words.find(text).isNull()) continue;
        open(entry.page);
        moveCursor(isBackward ? QTextCursor::End : QTextCursor::Start);
        return findHere();
    }
    return false;
}

QVariant ManualBrowser::loadResource(int type, const QUrl& place) {
    return type == QTextDocument::ImageResource ? QImage(manual::resourceOf(place)) : QImage();
}

void ManualBrowser::resizeEvent(QResizeEvent* event) {
    const int scroll = verticalScrollBar()->value();
    QTextBrowser::resizeEvent(event);
    fitPictures();
    verticalScrollBar()->setValue(scroll);
}

void ManualBrowser::display(const Visit& visit) {
    page_ = visit.page;
    typeset(*document(), manual::markdownOf(page_));
    fitPictures();
    moveCursor(QTextCursor::Start);
    verticalScrollBar()->setValue(visit.scroll);
    Q_EMIT pageChanged();
}

void ManualBrowser::fitPictures() {
    // Exported figures have two pixels for each one of the window, and would dwarf the text at their own size.
    constexpr int kTallest = 560;
    const QSize room(viewport()->width() - 2 * qCeil(document()->documentMargin()), theme().px(kTallest));
    if (room.isEmpty()) return;
    // Qt lays out a long page bit by bit, and loses paragraphs if one further down changes meanwhile.
    document()->setLayoutEnabled(false);
    const QString picture(QChar::ObjectReplacementCharacter);
    for (QTextCursor at = document()->find(picture); !at.isNull(); at = document()->find(picture, at)) {
        QTextImageFormat format = at.charFormat().toImageFormat();
        const QImage image(manual::resourceOf(format.name()));
        if (image.isNull()) continue;
        const QSize size = image.size().scaled(room.boundedTo(image.size() * theme().scale), Qt::KeepAspectRatio);
        document()->addResource(QTextDocument::ImageResource, format.name(), framed(image, size, devicePixelRatio()));
        format.setWidth(size.width());
        format.setHeight(size.height());
        at.setCharFormat(format);
    }
    document()->setLayoutEnabled(true);
    // Asking for the last block lays out all of them, which gives the scroll bar its range.
    document()->documentLayout()->blockBoundingRect(document()->lastBlock());
}

}  // namespace stridescope
