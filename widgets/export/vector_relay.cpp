#include "widgets/export/vector_relay.h"

#include <QPaintEngine>
#include <QPainterPath>
#include <QWidget>
#include <algorithm>
#include <utility>

namespace stridescope {
namespace {

/// `QWidget::render` cannot be given the target itself: when the widget restores its painter, Qt 6.4 shifts the
/// target's clip by the widget's position a second time. Here the widget has a device of its own, at the origin.
class RelayEngine : public QPaintEngine {
public:
    explicit RelayEngine(QPainter& target)
        : QPaintEngine(AllFeatures),
          target_(target),
          origin_(target.transform()),
          bounds_(target.clipBoundingRect()),
          clip_(bounds_) {}

    Type type() const override { return User; }
    bool begin(QPaintDevice* /*device*/) override { return true; }
    bool end() override { return true; }
    void updateState(const QPaintEngineState& /*changed*/) override {}

    void drawPath(const QPainterPath& path) override { prepared().drawPath(path); }
    void drawTextItem(const QPointF& baseline, const QTextItem& item) override {
        prepared().drawTextItem(baseline, item);
    }

    using QPaintEngine::drawPolygon;
    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
        if (mode == PolylineMode) return prepared().drawPolyline(points, count);
        prepared().drawPolygon(points, count, mode == WindingMode ? Qt::WindingFill : Qt::OddEvenFill);
    }

    void drawPixmap(const QRectF& area, const QPixmap& pixmap, const QRectF& source) override {
        const QImage image = pixmap.copy(source.toAlignedRect()).toImage();
        if (image.isNull()) return;
        const auto enlarged = [](int pixels, double length) {
            constexpr double kLongest = 2048;
            return pixels * std::max(static_cast<int>(std::min(2 * length, kLongest) / pixels), 1);
        };
        prepared().drawImage(
            area, image.scaled(enlarged(image.width(), area.width()), enlarged(image.height(), area.height())));
    }

private:
    QPainter& prepared() {
        const QRectF clip =
            painter()->hasClipping() ? bounds_ & state->transform().mapRect(painter()->clipBoundingRect()) : bounds_;
        if (std::exchange(clip_, clip) != clip) {
            target_.setTransform(origin_);
            target_.setClipRect(clip);
        }
        if (const QTransform transform = state->transform() * origin_; transform != target_.transform())
            target_.setTransform(transform);
        target_.setPen(state->pen());
        target_.setBrush(state->brush());
        target_.setOpacity(state->opacity());
        return target_;
    }

    QPainter& target_;
    QTransform origin_;
    /// In the widget's coordinates.
    QRectF bounds_;
    QRectF clip_;
};

class RelayDevice : public QPaintDevice {
public:
    explicit RelayDevice(QPainter& target) : target_(*target.device()), engine_(target) {}

    QPaintEngine* paintEngine() const override { return &engine_; }

protected:
    int metric(PaintDeviceMetric metric) const override {
        switch (metric) {
            case PdmWidth: return target_.width();
            case PdmHeight: return target_.height();
            case PdmDepth: return target_.depth();
            case PdmDevicePixelRatio: return 1;
            case PdmDevicePixelRatioScaled: return qRound(devicePixelRatioFScale());
            default: return target_.logicalDpiX();
        }
    }

private:
    const QPaintDevice& target_;
    mutable RelayEngine engine_;
};

}  // namespace

void relayWidget(QPainter& target, QWidget& widget) {
    target.save();
    // A PDF would otherwise hold JPEGs, which change colours.
    target.setRenderHint(QPainter::LosslessImageRendering);
    RelayDevice device(target);
    QPainter painter(&device);
    widget.render(&painter, {}, {}, {});
    painter.end();
    target.restore();
}

}  // namespace stridescope
