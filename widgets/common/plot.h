#pragma once

#include <qcustomplot.h>

namespace stridescope {

/// A QCustomPlot whose background, axes, grid and legend follow the theme. The pens of its graphs and items are the
/// owner's to set again when the theme changes.
class Plot : public QCustomPlot {
public:
    explicit Plot(const QString& accessibleName, QWidget* parent = nullptr);

    /// Gives the axes and the legend the theme's colours and fonts. Call it again after adding an axis.
    void applyTheme();

    /// Puts ticks on whole numbers only, written as "1,024" or "2.5G".
    static void useWholeTicks(QCPAxis* axis);

    /// Queues a replot. Many calls before the next event cost only one.
    void replotSoon() { replot(rpQueuedReplot); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QColor paintedOn_;
};

}  // namespace stridescope
