#pragma once

#include <QByteArray>
#include <QPaintDevice>
#include <QSize>
#include <QString>
#include <memory>

namespace stridescope {

/// A paint device that writes SVG, complete once its painter has ended. Text stays text. It stands in for
/// QSvgGenerator, which in Qt 6.4 ignores clipping, so that curves and grids would spill over their neighbours.
class SvgDevice : public QPaintDevice {
public:
    SvgDevice(QSize size, const QString& title);
    ~SvgDevice() override;

    const QByteArray& bytes() const { return bytes_; }
    QPaintEngine* paintEngine() const override { return engine_.get(); }

protected:
    int metric(PaintDeviceMetric metric) const override;

private:
    QSize size_;
    QByteArray bytes_;
    std::unique_ptr<QPaintEngine> engine_;
};

}  // namespace stridescope
