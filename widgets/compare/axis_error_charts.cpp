#include "widgets/compare/axis_error_charts.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "widgets/common/controls.h"

namespace stridescope {

AxisErrorCharts::AxisErrorCharts(QWidget* parent) : QWidget(parent) {
    auto* header = new QHBoxLayout;
    QLabel* title = makeLabel(tr("Mismatches by axis"), TextRole::Title);
    title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    header->addWidget(title, 1);
    for (const QString& name : {tr("Mismatches"), tr("Largest error"), tr("Mean error")}) {
        QAction* choice = measures_->addAction(name);
        choice->setCheckable(true);
        header->addWidget(makeButton(choice));
    }
    measures_->actions().front()->setChecked(true);
    connect(measures_, &QActionGroup::triggered, this, [this, title](const QAction* chosen) {
        title->setText(tr("%1 by axis").arg(chosen->text()));
        plot_->setMeasure(static_cast<AxisErrorPlot::Measure>(measure()));
    });
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addLayout(header);
    column->addWidget(plot_, 1);
}

}  // namespace stridescope
