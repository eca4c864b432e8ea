#include "widgets/steps/step_figure.h"

#include <tuple>

#include "tests/support/random_nests.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "widgets/steps/operand_grids.h"

namespace stridescope::testing {

/// STRIDESCOPE_NEST_SEED picks other operations.
class StepFigureTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theCellsOfAnyStepAreInSight_data() {
        QTest::addColumn<int>("kind");
        for (int kind = 0; const char* name : {"reduction", "scan", "product", "lookup", "picked write", "assembly"})
            QTest::newRow(name) << kind++;
    }

    void theCellsOfAnyStepAreInSight() {
        QFETCH(int, kind);
        Selection selection;
        selection.setEvaluation(std::make_shared<const Evaluation>(Sheet{"x = 1"}.evaluation()));
        StepFigure figure(selection, new QWidget);
        const OperandGrids& grids = *figure.findChild<OperandGrids*>();
        figure.show();
        RandomNests nests(qEnvironmentVariableIntValue("STRIDESCOPE_NEST_SEED"), 2, RandomNests::Values::Whole);
        Dice dice(qEnvironmentVariableIntValue("STRIDESCOPE_NEST_SEED"));
        for (int round = 0; round < 24; ++round) {
            const auto size = round % 12 == 11 ? RandomNests::Size::Large : RandomNests::Size::Small;
            const Operation operation = nests.next(static_cast<RandomNests::Kind>(kind), size);
            std::ignore = cellsOf(*operation.result);
            Moment moment{std::make_shared<const Walk>(operation, dice.oneIn(3))};
            moment.position = dice.between(0, moment.walk->length() - 1);
            moment.step = moment.walk->at(moment.position);
            moment.followed = static_cast<int>(dice.between(0, moment.trace().participantCount() - 1));
            figure.resize(dice.among<QSize>({{600, 540}, {810, 690}, {1300, 900}}));
            figure.display(moment, {});
            figure.grab();
            for (int lane = 0; lane < std::ssize(grids.shown()); ++lane) {
                const ShownTensor& shown = grids.shown()[lane];
                const QRect cell = grids.cellRect(lane, shown.focus());
                QVERIFY2(!cell.isEmpty() && grids.rect().contains(cell), qPrintable(QString::number(round)));
                if (shown.isActive() && !moment.walk->isWritten(shown.participant()))
                    QCOMPARE(shown.cellAt(shown.current()).value, moment.step.reads[shown.participant()].cell.value);
            }
        }
    }
};

STRIDESCOPE_SUITE(StepFigureTest);

}  // namespace stridescope::testing

#include "step_figure_test.moc"
