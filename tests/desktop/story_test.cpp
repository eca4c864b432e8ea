#include "tests/desktop/window_driver.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// A photo is loaded, permuted, scaled and selected from; its steps and bands are walked; the session comes back.
class StoryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void fromAPhotoToASavedSession() {
        constexpr Index kHeight = 60;
        constexpr Index kWidth = 91;
        WindowDriver driver;
        driver.expectFileDialog(driver.writeTensors(
            "img.npy", {fmt::format("img = (rand({}, {}, 3) * 256).astype(uint8)", kHeight, kWidth)}));
        driver.clickButton("Open");
        QCOMPARE(driver.tabs().current()->key(), "values");
        const std::vector<Scalar> pixels = cellsOf(*driver.selection().tensor());

        driver.addLine("x = img.permute(2,0,1) / 255");
        driver.addLine(QString("r = select(x > 0.5, bands(x, depth=2), zeros(3,%1,%2))").arg(kHeight).arg(kWidth));
        QCOMPARE(driver.summary(3).detail.simplified(), "float64 (3, 60, 91) · 4 bands");
        const std::vector<Scalar> cells = cellsOf(*driver.selection().tensor());
        for (Index flat = 0; flat < std::ssize(cells); ++flat) {
            const double scaled = pixels[flat % (kHeight * kWidth) * 3 + flat / (kHeight * kWidth)].toDouble() / 255;
            QCOMPARE(cells[flat].toDouble(), scaled > 0.5 ? scaled : 0);
        }

        QTest::mouseClick(driver.find("Cells"), Qt::LeftButton, {}, driver.find("Cells")->rect().center());
        driver.clickTab("steps");
        driver.press("Home");
        driver.press("Right");
        driver.clickButton("▶");
        driver.press("Right");
        driver.press("Left");
        QCOMPARE(driver.selection().step(), 2);
        driver.press("Space");
        QTRY_VERIFY(driver.selection().step() > 2);
        driver.press("Space");
        driver.press("Home");

        driver.clickTab("bands");
        driver.clickButton("Next band");
        const Index secondBand = driver.selection().tensor()->plan()->firstStepOf(1);
        QCOMPARE(driver.selection().step(), secondBand);

        const QStringList lines = driver.lines();
        driver.expectFileDialog(driver.pathOf("photo.stridescope"));
        driver.press("Ctrl+S");
        const QJsonObject saved = driver.tabs().state();
        driver.clickTab("values");
        driver.press("Ctrl+N");
        driver.trigger(driver.pathOf("photo.stridescope"));
        QCOMPARE(driver.lines(), lines);
        QCOMPARE(driver.tabs().current()->key(), "bands");
        QCOMPARE(driver.selection().step(), secondBand);
        QCOMPARE(driver.tabs().state()["cell"], saved["cell"]);
        QVERIFY(cellsOf(*driver.selection().tensor()) == cells);
        QVERIFY(driver.messages().isEmpty());
    }

    void everyViewShowsEveryKindOfLine() {
        WindowDriver driver({"# a comment", "n = 3", "s = tensor(5)", "e = zeros(0, 3)", "x = arange(6)",
                             "f = x + ones(4)", "g = f + 1", "o = as_strided(x, (2, 4), (4, 1), 0) + 1", "x[1] = 9",
                             "a, b = x.chunk(2)", "huge = arange(10**12) * 2"},
                            {1280, 720});
        for (const View* view : driver.tabs().views()) {
            driver.clickTab(view->key());
            for (int line = 1; line <= driver.lines().size(); ++line) {
                driver.clickLine(line);
                driver.press("End");
                QCOMPARE(driver.chosenLine(), line);
                QCOMPARE(driver.window().grab().deviceIndependentSize(), QSize(1280, 720));
            }
        }
    }
};

STRIDESCOPE_SUITE(StoryTest);

}  // namespace stridescope::testing

#include "story_test.moc"
