#include "app/desktop/help/manual.h"

#include <QApplication>
#include <QDir>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QScrollBar>
#include <QTextBlock>

#include "app/desktop/help/manual_browser.h"
#include "app/desktop/help/manual_window.h"
#include "app/desktop/help/typesetting.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/suite.h"
#include "widgets/common/theme.h"

namespace stridescope::testing {

class ManualTest : public QObject {
    Q_OBJECT

    static QStringList pages() { return QDir(":/docs").entryList({"*.md"}); }

    static QList<QTextFormat> formatsOf(const QString& page) {
        QTextDocument document;
        typeset(document, manual::markdownOf(page));
        return document.allFormats();
    }

    static bool resolves(const QString& page, QUrl link) {
        if (link.path().isEmpty()) link.setPath(page);
        if (manual::resourceOf(link).isEmpty()) return false;
        return !link.hasFragment() || std::ranges::any_of(formatsOf(link.path()), [&](const QTextFormat& format) {
            return format.toCharFormat().anchorNames().contains(link.fragment());
        });
    }

    static ManualBrowser* shownBrowser() {
        for (const QWidget* window : QApplication::topLevelWidgets()) {
            if (auto* browser = window->findChild<ManualBrowser*>(); browser && window->isVisible()) return browser;
        }
        return nullptr;
    }

    static QString topLine(const ManualBrowser& browser) { return browser.cursorForPosition({30, 8}).block().text(); }

    static void clickLink(ManualBrowser& browser, const QString& words) {
        QVERIFY(browser.find(words));
        QTextCursor inside = browser.textCursor();
        inside.setPosition(inside.selectionStart() + 2);
        browser.setTextCursor(inside);
        QTest::mouseClick(browser.viewport(), Qt::LeftButton, {}, browser.cursorRect().center());
    }

private Q_SLOTS:
    void everyLinkAndAnchorResolves() {
        QVERIFY(!resolves("steps.md", QUrl("#no-such-heading")));
        QVERIFY(!resolves("steps.md", QUrl("no-such-page.md")));
        int links = 0;
        QStringList broken;
        for (const QString& page : pages()) {
            for (const QTextFormat& format : formatsOf(page)) {
                const QString link = format.toCharFormat().anchorHref();
                if (link.isEmpty()) continue;
                ++links;
                if (!resolves(page, link)) broken << page + ": " + link;
            }
        }
        broken.removeDuplicates();
        QCOMPARE(broken.join(", "), "");
        QVERIFY(links > 100);
    }

    void everyParagraphAndPictureIsShown() {
        ManualWindow window;
        window.resize(700, 500);
        const auto& browser = *window.findChild<ManualBrowser*>();
        QStringList unused = QDir(":/docs/images").entryList();
        for (const QString& page : pages()) {
            window.showPage(page);
            for (QTextBlock block = browser.document()->begin(); block.isValid(); block = block.next()) {
                QVERIFY2(block.layout()->lineCount() > 0, qPrintable(page + ": " + block.text()));
                for (const QTextLayout::FormatRange& range : block.textFormats()) {
                    if (!range.format.isImageFormat()) continue;
                    const QTextImageFormat picture = range.format.toImageFormat();
                    QVERIFY2(picture.width() > 0 && picture.width() < browser.viewport()->width(),
                             qPrintable(page + ": " + picture.name()));
                    unused.removeOne(QUrl(picture.name()).fileName());
                }
            }
        }
        QCOMPARE(unused.join(", "), "");
    }

    void theContentsListEveryPageOnce() {
        QStringList listed;
        for (const manual::Entry& entry : manual::contents()) {
            if (!entry.page.isEmpty()) listed << entry.page;
        }
        listed.sort(Qt::CaseInsensitive);
        QCOMPARE(listed, pages());
    }

    void f1OpensThePageOfEachTab() {
        {
            WindowDriver driver({"x = arange(6)"});
            for (const View* view : driver.tabs().views()) {
                driver.clickTab(view->key());
                driver.press("F1");
                ManualBrowser* browser = shownBrowser();
                QVERIFY(browser);
                QCOMPARE(browser->document()->firstBlock().text(), QString("The %1 tab").arg(view->title()));
                QVERIFY(browser->document()->toRawText().contains(QChar::ObjectReplacementCharacter));
                browser->window()->close();
                driver.settle();
            }
            driver.trigger("Manual");
            QCOMPARE(shownBrowser()->page(), manual::kContents);
        }
        QVERIFY(!shownBrowser());
    }

    void linksLeadToTheirHeadingAndBackReturns() {
        ManualWindow window;
        window.showPage("bands.md");
        auto& browser = *window.findChild<ManualBrowser*>();
        auto& list = *window.findChild<QListWidget*>();
        QVERIFY(!browser.canGoBack());
        QVERIFY(browser.find("take turns"));
        const int scroll = browser.verticalScrollBar()->value();
        QVERIFY(scroll > 0);
        browser.open(QUrl("steps.md#running-results"));
        QCOMPARE(topLine(browser), "Running results");
        QCOMPARE(list.currentItem()->text().trimmed(), "Steps");
        browser.goBack();
        QCOMPARE(browser.page(), "bands.md");
        QCOMPARE(browser.verticalScrollBar()->value(), scroll);

        list.setCurrentRow(0);
        clickLink(browser, "Glossary");
        QCOMPARE(browser.page(), "glossary.md");
    }

    void nothingOutsideTheManualIsOpened() {
        ManualBrowser browser;
        browser.open(QUrl("steps.md"));
        for (const char* place : {"other:values.md", "file:values.md", "../style.qss", "images"}) {
            browser.open(QUrl(place));
            QCOMPARE(browser.page(), "steps.md");
        }
    }

    void findGoesOnThroughThePages() {
        ManualWindow window;
        window.showPage("values.md");
        const auto& browser = *window.findChild<ManualBrowser*>();
        auto* field = window.findChild<QLineEdit*>();
        QTest::keyClicks(field, "COUNT SKETCH");
        QTest::keyClick(field, Qt::Key_Return);
        QCOMPARE(browser.page(), "compare.md");
        QCOMPARE(browser.textCursor().selectedText(), "count sketch");
        QVERIFY(browser.viewport()->rect().contains(browser.cursorRect()));
        QTest::keyClicks(field, "y");
        QTest::keyClick(field, Qt::Key_Return);
        QCOMPARE(browser.page(), "compare.md");
        QCOMPARE(window.findChild<QLabel*>()->text(), "Not in the manual");
    }

    void tablesKeepTheirCodeAndThePageFollowsTheTheme() {
        ManualBrowser browser;
        browser.open(QUrl("functions.md"));
        QVERIFY(browser.toPlainText().contains("x = arange(5)\nr = (x < 1) | (x > 3)"));
        setTheme(true);
        const QColor dark = browser.document()->firstBlock().textFormats().front().format.foreground().color();
        setTheme(false);
        QVERIFY(dark.lightness() > 200);
    }
};

STRIDESCOPE_SUITE(ManualTest);

}  // namespace stridescope::testing

#include "manual_test.moc"
