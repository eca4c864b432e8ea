#include <QTest>

#include "engine/traversal/broadcast.h"
#include "engine/traversal/relayout.h"
#include "tests/support/dice.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class LayoutTest : public QObject {
    Q_OBJECT

    static std::vector<Index> addressesOf(const Layout& layout) {
        std::vector<Index> addresses;
        for (const Coordinate& coordinate : coordinatesOf(layout.shape)) {
            addresses.push_back(
                std::inner_product(coordinate.begin(), coordinate.end(), layout.strides.begin(), layout.offset));
        }
        return addresses;
    }

    /// The only strides that could give these addresses are those of the first step along each axis.
    static bool someStridesGive(const std::vector<Index>& addresses, const Shape& shape) {
        Layout layout = Layout::rowMajor(shape);
        layout.offset = addresses.front();
        for (int axis = 0; axis < layout.rank(); ++axis) {
            if (shape[axis] > 1) layout.strides[axis] = addresses[layout.strides[axis]] - addresses.front();
        }
        return addressesOf(layout) == addresses;
    }

private Q_SLOTS:
    void coordinateAndFlatIndexReachTheSameCell() {
        Dice dice(1);
        for (int round = 0; round < 200; ++round) {
            const Layout layout = dice.layout(dice.shape(4, 4));
            const std::vector<Index> addresses = addressesOf(layout);
            Index flat = 0;
            for (const Coordinate& coordinate : coordinatesOf(layout.shape)) {
                QCOMPARE(flatIndexOf(coordinate, layout.shape), flat);
                QCOMPARE(coordinateOf(flat, layout.shape), coordinate);
                QCOMPARE(layout.addressOf(coordinate), addresses[flat]);
                QCOMPARE(layout.addressAt(flat), addresses[flat]);
                ++flat;
            }
            QCOMPARE(addressesOf(layout.merged()), addresses);
        }
    }

    void firstStepOutsideFollowsFromTheStrides() {
        Dice dice(2);
        for (int round = 0; round < 1000; ++round) {
            const Layout layout = dice.layout(dice.shape(4, 4));
            const Index storage = dice.between(0, 60);
            const std::vector<Index> addresses = addressesOf(layout);
            const auto outside =
                std::ranges::find_if(addresses, [&](Index address) { return address < 0 || address >= storage; });
            QCOMPARE(layout.firstStepOutside(storage).value_or(layout.count()), outside - addresses.begin());
        }
        QVERIFY(!(Layout{{0, 5}, {9, 9}, -4}).firstStepOutside(0));
    }

    void findsEveryCoordinateAtAnAddress() {
        Dice dice(3);
        for (int round = 0; round < 400; ++round) {
            const Layout layout = dice.layout(dice.shape(3, 5));
            const std::vector<Index> addresses = addressesOf(layout);
            const Index address = dice.between(-5, 30);
            const std::vector<Coordinate> found = layout.coordinatesAt(address, 1000);
            QCOMPARE(std::ssize(found), std::ranges::count(addresses, address));
            for (const Coordinate& coordinate : found) QCOMPARE(layout.addressOf(coordinate), address);
            QVERIFY(found.size() < 2 || mayOverlap(layout));
        }
    }

    void reshapeIsAViewExactlyWhenStridesExist() {
        Dice dice(4);
        int views = 0;
        for (int round = 0; round < 600; ++round) {
            const Layout layout = dice.scrambledTensor(dice.shape(4, 4), DType::Int8).layout;
            Shape shape;
            for (Index left = layout.count(); left > 1;) {
                const Index extent = dice.between(1, left);
                if (left % extent == 0) left /= shape.emplace_back(extent);
            }
            const auto reshaped = reshapedLayout(layout, shape);
            const auto* view = std::get_if<Layout>(&reshaped);
            QCOMPARE(view != nullptr, someStridesGive(addressesOf(layout), shape));
            if (view != nullptr) QCOMPARE(addressesOf(*view), addressesOf(layout));
            views += view != nullptr ? 1 : 0;
        }
        QVERIFY(views > 100 && views < 500);
    }

    void composedLayoutsGoThroughBoth() {
        Dice dice(5);
        int composed = 0;
        for (int round = 0; round < 2000; ++round) {
            const Layout source = dice.layout(dice.shape(3, 7));
            const Layout view = dice.layout(dice.shape(2, 3));
            const std::optional<Layout> result =
                view.firstStepOutside(source.count()) ? std::nullopt : composedLayout(view, source);
            for (Index flat = 0; result && flat < view.count(); ++flat)
                QCOMPARE(result->addressAt(flat), source.addressAt(view.addressAt(flat)));
            composed += result ? 1 : 0;
        }
        QVERIFY(composed > 100);
    }

    void aCoordinateIsCheckedFromItsFirstAxis() {
        QCOMPARE(checkCoordinate({0, 3, 0, 0}, {2, 3, 4}).error().kind, FailureKind::CoordinateOutOfBounds);
        QCOMPARE(checkCoordinate({0, 2, 0, 0}, {2, 3, 4}).error().kind, FailureKind::CoordinateRankMismatch);
        QCOMPARE(checkCoordinate({1}, {2, 3, 4}).error().code(), AccessCode::Outside);
        QVERIFY(checkCoordinate({}, {}));
    }

    void broadcastingNamesBothShapesAndTheAxis() {
        QCOMPARE(*broadcastShapes({4, 1, 3}, {0, 1}), (Shape{4, 0, 3}));
        const Failure failure = broadcastShapes({2, 3, 4}, {5, 4}).error();
        QCOMPARE(failure.shapes, (std::vector<Shape>{{2, 3, 4}, {5, 4}}));
        QVERIFY(failure.message.find("axis 1 has 3 against 5") != std::string::npos);
        QCOMPARE(broadcastLayout({{3, 1}, {5, 7}, 2}, {2, 3, 4}), (Layout{{2, 3, 4}, {0, 5, 0}, 2}));
    }
};

STRIDESCOPE_SUITE(LayoutTest);

}  // namespace stridescope::testing

#include "layout_test.moc"
