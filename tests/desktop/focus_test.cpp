#include <QLabel>
#include <QLineEdit>

#include "app/desktop/launch.h"
#include "tests/desktop/compare_driver.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// Where keys go, and what outlives a tab or a session.
class FocusTest : public QObject {
    Q_OBJECT

    /// Claims every key for a field, as Qt does with Ctrl+E under X11 but not without a display.
    struct GreedyField : QObject {
        bool eventFilter(QObject* /*watched*/, QEvent* event) override {
            if (event->type() != QEvent::ShortcutOverride) return false;
            event->accept();
            return true;
        }
    };

    static bool hasTypingFocus() {
        const QWidget* focused = QApplication::focusWidget();
        return focused && focused->testAttribute(Qt::WA_InputMethodEnabled);
    }

private Q_SLOTS:
    void aFieldLeavesTheWindowItsKeysAndKeepsItsOwn() {
        CompareDriver driver({"a = ones(4)", "b = a * 2"});
        GreedyField greedy;
        auto* field = driver.find<QLineEdit>("rtol");
        field->installEventFilter(&greedy);
        field->setFocus();
        driver.type("1");
        driver.press("Ctrl+Z");
        QCOMPARE(field->text(), "");
        driver.expectDialog([](QDialog& dialog) { dialog.reject(); });
        driver.press("Ctrl+E");
        QVERIFY(driver.hasMetEveryDialog());
    }

    void noFieldInheritsTheFocus() {
        WindowDriver driver({"a = ones(4, 4)", "b = a * 2"});
        for (const char* keys : {"Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+6", "F10"}) {
            driver.press("Ctrl+1");
            driver.find("Cells to find")->setFocus();
            QVERIFY(hasTypingFocus());
            driver.press(keys);
            QVERIFY2(!hasTypingFocus(), keys);
        }
    }

    void noFieldHasTheFocusWhenTheWindowStartsOnTwoFiles() {
        WindowDriver driver;
        const QString file = driver.writeTensors("a.npy", {"a = ones(4)"});
        MainWindow window;
        const Launch launch = *Launch::parse({"stridescope", file, file, "--view", "compare"});
        QVERIFY(launch.fill(window) && waitForJobs() && launch.point(window));
        window.show();
        window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&window) && waitForJobs());
        QVERIFY(!hasTypingFocus());
    }

    void aWrongTextGoesWithItsSession() {
        const QStringList lines{"a = ones(40, 4)", "b = a * 2"};
        WindowDriver driver(lines);
        const std::vector<std::pair<QString, QString>> fields{{"values", "Cells to find"},
                                                              {"steps", "Go to"},
                                                              {"bands", "A byte"},
                                                              {"cache", "Ways"},
                                                              {"compare", "rtol"}};
        const auto complaints = [&] {
            return std::ranges::count_if(driver.window().findChildren<QLabel*>(), [](const QLabel* label) {
                return label->isVisible() && label->property("role") == "failure";
            });
        };
        for (const auto& [tab, field] : fields) {
            driver.clickTab(tab);
            driver.find(field)->setFocus();
            driver.press("Ctrl+A");
            driver.type("wrong");
            driver.press("Return");
            QVERIFY2(complaints() > 0, qPrintable(field));
        }
        driver.trigger("New");
        for (const QString& line : lines) driver.addLine(line);
        for (const auto& [tab, field] : fields) {
            driver.clickTab(tab);
            QVERIFY2(complaints() == 0, qPrintable(field));
        }
        for (const QLineEdit* field : driver.window().findChildren<QLineEdit*>())
            QVERIFY2(field->text() != "wrong", qPrintable(field->accessibleName()));
    }

    void onlyTheUserPicksACell() {
        WindowDriver driver({"a = arange(12).reshape(3, 4)", "b = a * 2"});
        for (const View* view : driver.tabs().views()) {
            driver.clickTab(view->key());
            QVERIFY2(!driver.selection().picked(), qPrintable(view->key()));
        }
        driver.clickButton("Worst");
        QVERIFY(driver.selection().picked());
        QCOMPARE(driver.selection().picked()->coordinateIn(*driver.selection().tensor()), Coordinate({2, 3}));
    }
};

STRIDESCOPE_SUITE(FocusTest);

}  // namespace stridescope::testing

#include "focus_test.moc"
