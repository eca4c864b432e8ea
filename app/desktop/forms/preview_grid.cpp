#include "app/desktop/forms/preview_grid.h"

#include <QPainter>

#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr Index kPreviewRows = 4;
constexpr Index kPreviewColumns = 8;
constexpr int kPreviewCellWidth = 56;
constexpr int kPreviewCellHeight = 24;

}  // namespace

PreviewGrid::PreviewGrid() {
    setAccessibleName(tr("First cells"));
    setMinimumSize(theme().px(kPreviewCellWidth) * kPreviewColumns + 1,
                   theme().px(kPreviewCellHeight) * (kPreviewRows + 1) + 1);
}

void PreviewGrid::setTensor(const Tensor* tensor) {
    tensor_ = tensor ? std::optional(*tensor) : std::nullopt;
    update();
}

void PreviewGrid::paintEvent(QPaintEvent* /*event*/) {
    if (!tensor_ || tensor_->count() == 0) return;
    const Theme& look = theme();
    const int rank = tensor_->rank();
    const Index width = rank >= 1 ? tensor_->shape()[rank - 1] : 1;
    const Index height = rank >= 2 ? tensor_->shape()[rank - 2] : 1;
    const Index columns = std::min(width, kPreviewColumns);
    const Index rows = std::min(height, kPreviewRows);
    const QSizeF cell(look.px(kPreviewCellWidth), look.px(kPreviewCellHeight));

    QPainter painter(this);
    if (!isEnabled()) painter.setOpacity(0.35);
    if (tensor_->plan()) return paintBands(painter, QRectF(0, 0, this->width() - 1, cell.height() * kPreviewRows));
    QStringList index(std::max(rank - 2, 0), "0");
    if (rank >= 2) index << (rows < height ? QStringLiteral(":%1").arg(rows) : ":");
    if (rank >= 1) index << (columns < width ? QStringLiteral(":%1").arg(columns) : ":");
    painter.setFont(look.monoCaption);
    painter.setPen(look.muted);
    painter.drawText(QRectF(0, 0, this->width(), cell.height()), Qt::AlignVCenter, u'[' + index.join(", ") + u']');
    for (Index row = 0; row < rows; ++row) {
        for (Index column = 0; column < columns; ++column) {
            const QRectF area(QPointF(column * cell.width(), (row + 1) * cell.height()), cell);
            paintCell(painter, area, valueAtFlat(*tensor_, row * width + column));
        }
    }
}

void PreviewGrid::paintBands(QPainter& painter, const QRectF& area) const {
    const BandPlan& plan = *tensor_->plan();
    const Index height = plan.geometry().height;
    painter.setFont(theme().monoCaption);
    painter.setPen(theme().muted);
    painter.drawText(QRectF(area.bottomLeft(), rect().bottomRight()), Qt::AlignVCenter, tr("The rows of each image"));
    painter.setPen(theme().ink);
    for (int leaf = 0; leaf <= plan.leafOfRow(height - 1); ++leaf) {
        const Band& band = plan.leaves()[leaf];
        const QRectF part(area.width() * band.first / height, 0, area.width() * band.rows / height, area.height());
        painter.fillRect(part.adjusted(0, 0, part.width() > 4 ? -1 : 0, 0), theme().tint(theme().band(leaf), 0.3));
        const QString label =
            band.rows == 1 ? qGrouped(band.first) : qGrouped(band.first) + u'…' + qGrouped(band.first + band.rows - 1);
        if (painter.fontMetrics().horizontalAdvance(label) < part.width())
            painter.drawText(part, Qt::AlignCenter, label);
    }
}

}  // namespace stridescope
