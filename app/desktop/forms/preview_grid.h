#pragma once

#include <QWidget>

#include "engine/ops/tensor.h"

namespace stridescope {

/// The first cells of a tensor's last two axes or, if it is banded, how its first image is cut.
class PreviewGrid : public QWidget {
public:
    PreviewGrid();

    void setTensor(const Tensor* tensor);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintBands(QPainter& painter, const QRectF& area) const;

    std::optional<Tensor> tensor_;
};

}  // namespace stridescope
