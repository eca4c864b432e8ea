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
    /// Its ids start with `idPrefix`, so that several can share a web page.
    SvgDevice(QSize size, const QString& title, const QString& idPrefix = {});
    ~SvgDevice() override;

    const QByteArray& bytes() const { return bytes_; }
    /// The same without the XML declaration. Each shape has a line of its own.
    QString element() const { return QString::fromUtf8(bytes_.mid(bytes_.indexOf("<svg"))); }
    QPaintEngine* paintEngine() const override { return engine_.get(); }

protected:
    int metric(PaintDeviceMetric metric) const override;

private:
    QSize size_;
    QByteArray bytes_;
    std::unique_ptr<QPaintEngine> engine_;
};

}  // namespace stridescope
