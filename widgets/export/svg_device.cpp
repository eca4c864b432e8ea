#include "widgets/export/svg_device.h"

#include <QBuffer>
#include <QFontInfo>
#include <QPaintEngine>
#include <QPainterPath>
#include <QXmlStreamWriter>

namespace stridescope {
namespace {

constexpr int kSvgDotsPerInch = 96;

QString svgNumber(double value) {
    return QString::number(std::round(value * 1000) / 1000, 'g', 12);
}

QString svgPathData(const QPainterPath& path) {
    QString data;
    for (int k = 0; k < path.elementCount(); ++k) {
        const QPainterPath::Element element = path.elementAt(k);
        data += (element.isMoveTo()    ? u'M'
                 : element.isLineTo()  ? u'L'
                 : element.isCurveTo() ? u'C'
                                       : u' ') +
                svgNumber(element.x) + u' ' + svgNumber(element.y);
    }
    return data;
}

/// XML has no way to write most control characters.
QString withoutControls(QString text) {
    std::ranges::replace_if(text, [](QChar unit) { return unit < u' ' || unit.unicode() >= 0xfffe; }, u' ');
    return text;
}

/// It leaves gradients and patterns to QPainter, which hands them over as images.
class SvgEngine : public QPaintEngine {
public:
    SvgEngine(QByteArray& bytes, QString title, QString idPrefix)
        : QPaintEngine(PrimitiveTransform | PixmapTransform | PainterPaths | AlphaBlend | Antialiasing |
                       ConstantOpacity),
          xml_(&bytes),
          title_(std::move(title)),
          idPrefix_(std::move(idPrefix)) {}

    Type type() const override { return User; }

    bool begin(QPaintDevice* device) override {
        xml_.writeStartDocument();
        xml_.writeStartElement("svg");
        xml_.writeAttribute("xmlns", "http://www.w3.org/2000/svg");
        xml_.writeAttribute("xmlns:xlink", "http://www.w3.org/1999/xlink");
        writeSize(QSizeF(device->width(), device->height()));
        xml_.writeAttribute("viewBox", QStringLiteral("0 0 %1 %2").arg(device->width()).arg(device->height()));
        xml_.writeTextElement("title", withoutControls(title_));
        xml_.writeStartElement("g");
        return true;
    }

    bool end() override {
        xml_.writeEndDocument();
        return true;
    }

    void updateState(const QPaintEngineState& changed) override {
        if (changed.state() & DirtyClipEnabled) isClipping_ = changed.isClipEnabled();
        if (!(changed.state() & (DirtyClipPath | DirtyClipRegion))) return;
        QPainterPath added;
        if (changed.state() & DirtyClipPath) {
            added = changed.clipPath();
        } else {
            added.addRegion(changed.clipRegion());
        }
        added = changed.transform().map(added);
        clip_ = changed.clipOperation() == Qt::IntersectClip && isClipping_ ? clip_.intersected(added) : added;
        isClipping_ = changed.clipOperation() != Qt::NoClip;
    }

    void drawPath(const QPainterPath& path) override { writePath(path, state->brush()); }

    using QPaintEngine::drawPolygon;
    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
        QPainterPath path;
        path.addPolygon(QPolygonF(QList(points, points + count)));
        path.setFillRule(mode == WindingMode ? Qt::WindingFill : Qt::OddEvenFill);
        if (mode != PolylineMode) path.closeSubpath();
        writePath(path, mode == PolylineMode ? QBrush() : state->brush());
    }

    void drawTextItem(const QPointF& baseline, const QTextItem& item) override {
        if (item.text().trimmed().isEmpty()) return;
        const QFont font = item.font();
        const QFontInfo used(font);
        startShape("text", QTransform::fromTranslate(baseline.x(), baseline.y()) * state->transform());
        xml_.writeAttribute(
            "font-family",
            QStringLiteral("'%1', %2").arg(used.family(), used.fixedPitch() ? "monospace" : "sans-serif"));
        xml_.writeAttribute("font-size", QString::number(used.pixelSize()));
        if (font.bold()) xml_.writeAttribute("font-weight", "bold");
        if (font.italic()) xml_.writeAttribute("font-style", "italic");
        // Where the font is missing, another then takes the same room.
        xml_.writeAttribute("textLength", svgNumber(item.width()));
        xml_.writeAttribute("xml:space", "preserve");
        writeColour("fill", state->pen().color());
        xml_.writeCharacters(withoutControls(item.text()));
        xml_.writeEndElement();
    }

    void drawPixmap(const QRectF& target, const QPixmap& pixmap, const QRectF& source) override {
        QBuffer png;
        pixmap.copy(source.toAlignedRect()).save(&png, "png");
        startShape("image", QTransform::fromTranslate(target.x(), target.y()) * state->transform());
        writeSize(target.size());
        xml_.writeAttribute("preserveAspectRatio", "none");
        xml_.writeAttribute("image-rendering", "optimizeSpeed");
        xml_.writeAttribute("style", "image-rendering:pixelated");
        xml_.writeAttribute("xlink:href", "data:image/png;base64," + QString::fromLatin1(png.data().toBase64()));
        xml_.writeEndElement();
    }

private:
    void writeSize(const QSizeF& size) {
        xml_.writeAttribute("width", svgNumber(size.width()));
        xml_.writeAttribute("height", svgNumber(size.height()));
    }

    void writeColour(const QString& attribute, const QColor& colour) {
        xml_.writeAttribute(attribute, colour.name());
        if (colour.alpha() < 255) xml_.writeAttribute(attribute + "-opacity", svgNumber(colour.alphaF()));
    }

    /// Shapes that follow each other under one clip share a group.
    void followClip() {
        const std::optional<QPainterPath> wanted = isClipping_ ? std::optional(clip_) : std::nullopt;
        if (wanted == groupClip_) return;
        groupClip_ = wanted;
        xml_.writeEndElement();
        xml_.writeStartElement("g");
        if (!wanted) return;
        const QString id = idPrefix_ + QStringLiteral("clip%1").arg(++clipCount_);
        xml_.writeAttribute("clip-path", "url(#" + id + ")");
        xml_.writeStartElement("clipPath");
        xml_.writeAttribute("id", id);
        xml_.writeEmptyElement("path");
        xml_.writeAttribute("d", svgPathData(clip_));
        xml_.writeEndElement();
    }

    void startShape(const QString& element, const QTransform& transform) {
        followClip();
        xml_.writeCharacters("\n");
        xml_.writeStartElement(element);
        if (state->opacity() < 1) xml_.writeAttribute("opacity", svgNumber(state->opacity()));
        if (transform.isIdentity()) return;
        QStringList entries;
        for (const double entry :
             {transform.m11(), transform.m12(), transform.m21(), transform.m22(), transform.dx(), transform.dy()})
            entries << QString::number(entry, 'g', 9);
        xml_.writeAttribute("transform", "matrix(" + entries.join(u' ') + ")");
    }

    void writePath(const QPainterPath& path, const QBrush& brush) {
        if (path.isEmpty()) return;
        const QTransform transform = state->transform();
        const bool isClosed = path.elementCount() > 2 && QPointF(path.elementAt(0)) == path.currentPosition();
        startShape("path", {});
        xml_.writeAttribute("d", svgPathData(transform.map(path)) + (isClosed ? "Z" : ""));
        if (brush.style() == Qt::NoBrush) {
            xml_.writeAttribute("fill", "none");
        } else {
            writeColour("fill", brush.color());
            if (path.fillRule() == Qt::OddEvenFill) xml_.writeAttribute("fill-rule", "evenodd");
        }
        if (const QPen pen = state->pen(); pen.style() != Qt::NoPen)
            writeStroke(pen, pen.isCosmetic() ? 1 : std::sqrt(std::abs(transform.determinant())));
        xml_.writeEndElement();
    }

    void writeStroke(const QPen& pen, double scale) {
        const double width = (pen.widthF() == 0 ? 1 : pen.widthF()) * scale;
        writeColour("stroke", pen.color());
        xml_.writeAttribute("stroke-width", svgNumber(width));
        if (pen.capStyle() != Qt::FlatCap)
            xml_.writeAttribute("stroke-linecap", pen.capStyle() == Qt::RoundCap ? "round" : "square");
        if (pen.joinStyle() == Qt::RoundJoin || pen.joinStyle() == Qt::BevelJoin)
            xml_.writeAttribute("stroke-linejoin", pen.joinStyle() == Qt::RoundJoin ? "round" : "bevel");
        QStringList dashes;
        for (const double length : pen.dashPattern()) dashes << svgNumber(length * width);
        if (!dashes.isEmpty()) xml_.writeAttribute("stroke-dasharray", dashes.join(u' '));
    }

    QXmlStreamWriter xml_;
    QString title_;
    QString idPrefix_;
    /// In the device's coordinates.
    QPainterPath clip_;
    bool isClipping_ = false;
    std::optional<QPainterPath> groupClip_;
    int clipCount_ = 0;
};

}  // namespace

SvgDevice::SvgDevice(QSize size, const QString& title, const QString& idPrefix)
    : size_(size), engine_(std::make_unique<SvgEngine>(bytes_, title, idPrefix)) {}

SvgDevice::~SvgDevice() = default;

int SvgDevice::metric(PaintDeviceMetric metric) const {
    constexpr double kMillimetresPerDot = 25.4 / kSvgDotsPerInch;
    switch (metric) {
        case PdmWidth: return size_.width();
        case PdmHeight: return size_.height();
        case PdmWidthMM: return qRound(size_.width() * kMillimetresPerDot);
        case PdmHeightMM: return qRound(size_.height() * kMillimetresPerDot);
        case PdmNumColors: return 1 << 24;
        case PdmDepth: return 32;
        case PdmDevicePixelRatio: return 1;
        case PdmDevicePixelRatioScaled: return qRound(devicePixelRatioFScale());
        default: return kSvgDotsPerInch;
    }
}

}  // namespace stridescope
