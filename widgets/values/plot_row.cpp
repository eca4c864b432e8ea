#include "widgets/values/plot_row.h"

#include "widgets/common/boxes.h"
#include "widgets/common/controls.h"
#include "widgets/common/span_line.h"

namespace stridescope {

PlotRow::PlotRow(Selection& selection, TensorCanvas& canvas, QWidget* parent)
    : QWidget(parent),
      histogram_(new HistogramPlot),
      curve_(new CurvePlot(selection, canvas)),
      logarithmicValues_(addSwitch("logValues", tr("Logarithmic values in the histogram"), tr("Log x"))) {
    QAction* logarithmicCounts = addSwitch("logCounts", tr("Logarithmic counts in the histogram"), tr("Log y"));
    QAction* downColumn = addSwitch("column", tr("Curve of the column, not the row"), tr("Column"));
    auto* subject = new SpanLine(tr("What the curve shows"), &Theme::mono, Qt::AlignLeft);
    connect(logarithmicValues_, &QAction::toggled, this, &PlotRow::binScaleChanged);
    connect(logarithmicCounts, &QAction::toggled, histogram_, &HistogramPlot::setCountsLogarithmic);
    connect(downColumn, &QAction::toggled, this,
            [this](bool isOn) { curve_->setAlong(isOn ? AxisRole::Rows : AxisRole::Columns); });
    connect(curve_, &CurvePlot::subjectChanged, this, [this, subject] { subject->setSpans({{curve_->subject()}}); });

    QLayout* histogramTitle = makeRow({{makeLabel(tr("Histogram"), TextRole::Title), 1},
                                       makeButton(logarithmicValues_),
                                       makeButton(logarithmicCounts)});
    QLayout* curveTitle = makeRow({makeLabel(tr("Curve"), TextRole::Title), {subject, 1}, makeButton(downColumn)});

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->addLayout(withMargins(histogramTitle, {}, 5), 0, 0);
    grid->addLayout(withMargins(curveTitle, {}, 8), 0, 1);
    grid->addWidget(histogram_, 1, 0);
    grid->addWidget(curve_, 1, 1);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);
    grid->setRowStretch(1, 1);
    followTheme(this, [this, grid] {
        grid->setHorizontalSpacing(theme().px(24));
        grid->setVerticalSpacing(0);
        for (Plot* plot : std::initializer_list<Plot*>{histogram_, curve_}) {
            plot->setMinimumHeight(theme().px(78));
            plot->axisRect()->setMinimumMargins({0, theme().px(7), theme().px(8), 0});
        }
    });
}

QAction* PlotRow::addSwitch(const QString& key, const QString& text, const QString& sign) {
    auto* action = new QAction(text, this);
    action->setObjectName(key);
    action->setIconText(sign);
    action->setCheckable(true);
    addAction(action);
    return action;
}

BinScale PlotRow::binScale() const {
    return logarithmicValues_->isChecked() ? BinScale::Logarithmic : BinScale::Linear;
}

QJsonObject PlotRow::state() const {
    QJsonObject state;
    for (const QAction* action : actions()) state[action->objectName()] = action->isChecked();
    return state;
}

void PlotRow::restoreState(const QJsonObject& state) {
    for (QAction* action : actions()) action->setChecked(state[action->objectName()].toBool());
}

}  // namespace stridescope
