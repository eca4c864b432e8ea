#include "engine/worksheet/completion.h"

#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class CompletionTest : public QObject {
    Q_OBJECT

    static Completions atEndOf(std::string_view line) {
        const Sheet sheet{"zebra = ones(2)", "zeta = 3"};
        return completionsAt(line, static_cast<int>(line.size()), sheet.evaluation().bindingsBefore(2));
    }

    static std::string offersFor(std::string_view line) {
        std::string texts;
        for (const Completion& item : atEndOf(line).items) texts += item.text + " ";
        return texts;
    }

private Q_SLOTS:
    void namesComeNewestFirstAndBeforeFunctions() { QCOMPARE(offersFor("x = ze"), "zeta zebra zeros( zeros_like( "); }

    void aDotOffersWhatFitsBeforeIt() {
        QCOMPARE(offersFor("x = np.ze"), "zeros( zeros_like( ");
        QCOMPARE(offersFor("x = zebra.ze"), "zero_( ");
        QCOMPARE(offersFor("x = zebra.sha"), "shape shares_memory( ");
    }

    void stringsNumbersAndCommentsGetNothing() {
        for (const char* line : {"x = load('ze", "x = 12", "x = 1 # ze"}) QCOMPARE(offersFor(line), "");
    }

    void theInnermostOpenCallEncloses() {
        QCOMPARE(atEndOf("select(abs(x), zeros((2, ").enclosing, findFunction("zeros"));
        QCOMPARE(atEndOf("select(abs(x), ").enclosing, findFunction("select"));
        QCOMPARE(atEndOf("abs(x) + ").enclosing, nullptr);
    }
};

STRIDESCOPE_SUITE(CompletionTest);

}  // namespace stridescope::testing

#include "completion_test.moc"
