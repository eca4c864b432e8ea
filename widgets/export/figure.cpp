#include "widgets/export/figure.h"

#include <qcustomplot.h>

#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>
#include <QPdfWriter>

#include "engine/platform/replace_file.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/job.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/export/svg_device.h"
#include "widgets/export/vector_relay.h"

namespace stridescope {
namespace {

// QWidget::render could draw the children too, but a chart would come as the bitmap that it keeps for the screen.
void paintWidgetTree(QCPPainter& painter, QWidget& widget) {
    painter.save();
    painter.setClipRect(widget.rect(), Qt::IntersectClip);
    if (auto* chart = qobject_cast<QCustomPlot*>(&widget)) {
        painter.save();
        chart->toPainter(&painter, chart->width(), chart->height());
        painter.restore();
    } else if (painter.modes().testFlag(QCPPainter::pmVectorized)) {
        relayWidget(painter, widget);
    } else {
        widget.render(&painter, {}, {}, {});
    }
    for (QWidget* child : widget.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (child->isHidden() || child->isWindow() || isControl(child)) continue;
        painter.translate(child->pos());
        paintWidgetTree(painter, *child);
        painter.translate(-child->pos());
    }
    painter.restore();
}

void paintFigure(QPaintDevice& device, QWidget& figure, bool isVector) {
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized, isVector);
    painter.setMode(QCPPainter::pmNonCosmetic);
    painter.fillRect(figure.rect(), theme().paper);
    painter.setClipRect(figure.rect());
    paintWidgetTree(painter, figure);
}

QByteArray pdfOf(QWidget& figure, const QString& title) {
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&bytes);
    pdf.setTitle(title);
    pdf.setCreator("Stridescope");
    pdf.setResolution(figure.logicalDpiX());
    const QSizeF inches = QSizeF(figure.size()) / figure.logicalDpiX();
    pdf.setPageLayout({QPageSize(inches, QPageSize::Inch, {}, QPageSize::ExactMatch), QPageLayout::Portrait, {}});
    paintFigure(pdf, figure, true);
    return bytes.data();
}

QByteArray svgOf(QWidget& figure, const QString& title) {
    SvgDevice svg(figure.size(), title);
    paintFigure(svg, figure, true);
    return svg.bytes();
}

QByteArray pngOf(QWidget& figure, const QString& /*title*/) {
    QBuffer bytes;
    pictureOf(figure, kSharpScale).save(&bytes, "png");
    return bytes.data();
}

/// Which controls there are is known only once the figure has settled.
Result<std::unique_ptr<BareFigure>> settledBare(QWidget& figure, const ExportProgress& progress) {
    const auto keepsGoing = [&] { return !progress || progress(0); };
    TRY(settle(figure, keepsGoing));
    auto bare = std::make_unique<BareFigure>(figure);
    TRY(settle(figure, keepsGoing));
    return bare;
}

}  // namespace

BareFigure::BareFigure(QWidget& figure) : focus_(figure.window()->focusWidget()) {
    for (QWidget* child : figure.findChildren<QWidget*>()) {
        if (!isControl(child) || !child->isVisibleTo(&figure)) continue;
        hidden_.emplace_back(child);
        child->hide();
    }
}

BareFigure::~BareFigure() {
    for (QWidget* control : hidden_) {
        if (control != nullptr) control->show();
    }
    if (focus_) focus_->setFocus();
}

Status settle(QWidget& widget, const std::function<bool()>& keepsGoing) {
    // Painting may ask for tiles, so the picture is final only when a paint has started no job.
    do {
        do {
            if (keepsGoing && !keepsGoing()) return fail(FailureKind::Cancelled, "The export was cancelled.");
        } while (!waitForJobs(std::chrono::milliseconds(50)));
        widget.grab();
        QCoreApplication::processEvents();
    } while (anyJobPending());
    return {};
}

QImage pictureOf(QWidget& figure, double scale) {
    QImage picture(figure.size() * scale, QImage::Format_RGB32);
    picture.setDevicePixelRatio(scale);
    if (!picture.isNull()) paintFigure(picture, figure, false);
    return picture;
}

QString svgElementOf(QWidget& figure, const QString& title, const QString& idPrefix) {
    SvgDevice svg(figure.size(), title, idPrefix);
    paintFigure(svg, figure, true);
    return svg.element();
}

Status exportFigure(QWidget& figure, const QString& title, const QString& path, const ExportProgress& progress) {
    const QString format = suffixOf(path);
    const auto encode = format == "png" ? pngOf : format == "svg" ? svgOf : format == "pdf" ? pdfOf : nullptr;
    if (encode == nullptr) {
        return fail(FailureKind::InvalidArgument,
                    "{} must end in .png, .svg or .pdf, in .gif for a range of steps, or in .html for a lesson.",
                    pathOf(path).string());
    }
    const std::unique_ptr<BareFigure> bare = TRY(settledBare(figure, progress));
    const QByteArray bytes = encode(figure, title);
    if (bytes.isEmpty()) {
        return fail(FailureKind::CapacityExceeded, "{} is not written: a picture of {} by {} could not be made.",
                    pathOf(path).string(), figure.width(), figure.height());
    }
    return platform::replaceFileWith(pathOf(path), bytes.toStdString());
}

Status copyFigure(QWidget& figure, const ExportProgress& progress) {
    const std::unique_ptr<BareFigure> bare = TRY(settledBare(figure, progress));
    QGuiApplication::clipboard()->setImage(pictureOf(figure, kSharpScale));
    return {};
}

}  // namespace stridescope
