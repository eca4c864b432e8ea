#include "engine/functions/functions.h"
#include "tests/support/suite.h"
#include "tests/widgets/view_rig.h"
#include "widgets/bands/bands_view.h"
#include "widgets/cache/cache_view.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/qt_text.h"
#include "widgets/layout/layout_view.h"
#include "widgets/steps/steps_view.h"

namespace stridescope::testing {

/// Shows the folds, products, lookups and pieces in the example of each function, in each tab that walks them.
class EveryOperationTest : public QObject {
    Q_OBJECT

    template <typename Shown>
    static void showAllIn() {
        ViewRig<Shown> rig{"x = 1"};
        for (const Function& function : functionTable()) {
            if (function.group < FunctionGroup::Reduction || function.group > FunctionGroup::Lookup) continue;
            std::vector<std::string> lines;
            for (const QString& line : qText(function.example).split(u'\n')) lines.push_back(line.toStdString());
            const Sheet sheet(lines);
            rig.selection.setEvaluation(std::make_shared<const Evaluation>(sheet.evaluation()));
            const std::vector<Operation>& operations = sheet.last().operations;
            for (int number = 0; number < std::ssize(operations); ++number) {
                if (!operations[number].result || Trace(operations[number]).isCellByCell()) continue;
                rig.selection.choose(sheet.last().id, number);
                rig.selection.setOrder(number % 2 == 0 ? WalkOrder::AsWritten : WalkOrder::AsRun);
                rig.selection.setStep(rig.selection.trace()->total() * 2 / 3);
                QVERIFY(waitForJobs());
                rig.view->grab();
                QVERIFY2(dynamic_cast<AbsencePage*>(rig.view->figure()) == nullptr, function.name.c_str());
            }
        }
    }

private Q_SLOTS:
    void inSteps() { showAllIn<StepsView>(); }
    void inCache() { showAllIn<CacheView>(); }
    void inBands() { showAllIn<BandsView>(); }
    void inLayout() { showAllIn<LayoutView>(); }
};

STRIDESCOPE_SUITE(EveryOperationTest);

}  // namespace stridescope::testing

#include "every_operation_test.moc"
