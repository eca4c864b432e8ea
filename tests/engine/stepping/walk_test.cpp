#include "engine/stepping/walk.h"

#include "engine/stepping/step_search.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope {
namespace {

Walk walkOfLastLine(const QString& line, bool asRun) {
    const testing::Sheet sheet(
        {"x = arange(33000).reshape(1100, 30) * 7 % 1009", "s = arange(24).reshape(2, 3, 4)", line.toStdString()},
        Settings{.workers = 2});
    return {sheet.last().operations.back(), asRun};
}

void addWalkedLines() {
    QTest::addColumn<QString>("line");
    QTest::addColumn<bool>("asRun");
    for (const char* line :
         {"s.permute(2, 0, 1) + tensor([1, 2, 3])", "x.T + 1", "bands(x.T, rows=[20, 10])",
          "bands(s, rows=[1, 2]) * s.flip(2)", "s.T[:] = arange(2)", "s[::-1].sum()", "x.T.max()", "tensor(3) * 2",
          "as_strided(s, (4, 3), (9, -1), 2) + 1", "s.permute(1, 0, 2)[:, None].contiguous()"}) {
        QTest::addRow("%s as written", line) << QString(line) << false;
        QTest::addRow("%s as run", line) << QString(line) << true;
    }
}

}  // namespace

class WalkTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void rangesAndPositionsAgreeWithTheCoordinates_data() { addWalkedLines(); }
    void rangesAndPositionsAgreeWithTheCoordinates() {
        QFETCH(QString, line);
        QFETCH(bool, asRun);
        const Walk walk = walkOfLastLine(line, asRun);
        for (Index position = 0; position < walk.length();) {
            const Walk::StridedRange range = walk.rangeFrom(0, position);
            for (Index step = range.first; step < range.first + range.count; ++step, ++position) {
                const Coordinate coordinate = walk.coordinateAt(position);
                QCOMPARE(walk.positionOf(coordinate), position);
                QCOMPARE(range.layout.addressAt(step), walk.trace().reads()[0].tensor.layout.addressOf(coordinate));
            }
        }
    }

    void landmarksCutTheWalkWithoutGaps_data() { addWalkedLines(); }
    void landmarksCutTheWalkWithoutGaps() {
        QFETCH(QString, line);
        QFETCH(bool, asRun);
        const Walk walk = walkOfLastLine(line, asRun);
        for (const Landmark landmark : {Landmark::Run, Landmark::Tile, Landmark::Band}) {
            Index start = 0;
            while (const std::optional<Index> next = walk.next(landmark, start)) {
                QCOMPARE(walk.segmentAt(landmark, *next).first, *next);
                QCOMPARE(walk.segmentAt(landmark, *next - 1).first, start);
                QCOMPARE(walk.previous(landmark, *next), start);
                start = *next;
            }
        }
        for (Index position = 1; !walk.run() && position < std::min<Index>(walk.length(), 100); ++position)
            QCOMPARE(walk.next(Landmark::Carry, position - 1) == position, walk.trace().at(position).carries > 0);
        for (Index position = 0; walk.run() && position < walk.length(); position += 1 + walk.length() / 50) {
            const RunPlace place = walk.run()->placeOf(position);
            for (const Segment& part : {place.task, place.tile, place.block, place.vector, place.run})
                QVERIFY(part.contains(position) && part.number < part.siblings);
        }
    }

    void aSearchStopsWhereSteppingWould_data() { addWalkedLines(); }
    void aSearchStopsWhereSteppingWould() {
        QFETCH(QString, line);
        QFETCH(bool, asRun);
        const Walk walk = walkOfLastLine(line, asRun);
        const std::vector<std::pair<const char*, bool (*)(const Access&)>> conditions{
            {"address == 7", [](const Access& read) { return read.address == 7; }},
            {"address > 13", [](const Access& read) { return read.address > 13; }},
            {"address <= 2", [](const Access& read) { return read.address <= 2; }},
            {"address != 0", [](const Access& read) { return read.address != 0; }},
            {"value == 17", [](const Access& read) { return read.cell.value == Scalar(17); }}};
        for (const auto& [text, holds] : conditions) {
            for (const Index first : {Index{0}, walk.length() * 9 / 10}) {
                Index expected = first;
                while (expected < walk.length() && !holds(walk.trace().at(walk.stepAt(expected)).reads[0])) ++expected;
                RunControl control;
                QCOMPARE(runUntil(walk, 0, *StopCondition::parse(text), first, control)->value_or(walk.length()),
                         expected);
            }
        }
    }

    void findsAnAddressInATrillionStepsWithoutWalking() {
        const Walk walk = walkOfLastLine("as_strided(arange(10**12), (10**12,), (1,), 0)", false);
        const Walk built = walkOfLastLine("arange(10**12)", false);
        RunControl control;
        QCOMPARE(*runUntil(built, 0, *StopCondition::parse("address >= 999999999998"), 0, control), 999'999'999'998);
        QCOMPARE(*runUntil(walk, 0, *StopCondition::parse("value > 20000"), 0, control), 20'001);
    }

    void readsPlacesAndConditionsAsTheyAreTyped() {
        const Walk walk = walkOfLastLine("x + 0", false);
        for (const char* text : {"1,021", " step 1021", "[34, 1]", "z[34,-29]", "(34, 1)", "34, 1"})
            QCOMPARE(*positionNamed(walk, text), 1021);
        QCOMPARE(*positionNamed(walk, "-1"), 32'999);
        QCOMPARE(positionNamed(walk, "[1, 30]").error().kind, FailureKind::CoordinateOutOfBounds);
        QCOMPARE(positionNamed(walk, "[1]").error().kind, FailureKind::CoordinateRankMismatch);
        QCOMPARE(positionNamed(walk, "99999999999999999999").error().kind, FailureKind::InvalidArgument);
        QCOMPARE(positionNamed(walk, "there").error().kind, FailureKind::SyntaxError);
        QCOMPARE(StopCondition::parse("value is nan")->test.test, CellCondition::Test::Nan);
        for (const char* text : {"", "address nan", "address > 1.5", "failure 3", "soon"})
            QVERIFY2(!StopCondition::parse(text), text);
    }
};

STRIDESCOPE_SUITE(WalkTest);

}  // namespace stridescope

#include "walk_test.moc"
