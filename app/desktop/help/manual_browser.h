#pragma once

#include <QTextBrowser>

namespace stridescope {

/// Shows one page of the manual, follows its links and remembers the way back. It reads nothing but the manual.
class ManualBrowser : public QTextBrowser {
    Q_OBJECT

public:
    ManualBrowser();

    /// Goes to a place, such as "steps.md#keys" or "#keys". One outside the manual is ignored.
    void open(QUrl place);
    /// Returns the file name of the page on show.
    const QString& page() const { return page_; }
    bool canGoBack() const { return !history_.isEmpty(); }
    void goBack();

    /// Selects the next or the previous match, going on through the pages of the contents and around their end.
    /// Returns false if the manual has none.
    bool findInManual(const QString& text, bool isBackward);

Q_SIGNALS:
    void pageChanged();

protected:
    QVariant loadResource(int type, const QUrl& place) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Visit {
        QString page;
        int scroll = 0;
    };

    void display(const Visit& visit);
    /// Scales each picture down to the width of the text.
    void fitPictures();

    QString page_;
    /// QTextBrowser's own history would load a page again without typesetting it, and so lose the place.
    QList<Visit> history_;
};

}  // namespace stridescope
