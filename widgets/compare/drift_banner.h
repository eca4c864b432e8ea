#pragma once

#include <QWidget>

#include "engine/compare/drift/drift_text.h"
#include "widgets/common/controls.h"

namespace stridescope {

/// Says whether rounding explains the differences of two dumps and, if not, where the first fault is.
class DriftBanner : public QWidget {
    Q_OBJECT

public:
    explicit DriftBanner(QWidget* parent = nullptr);

    void display(const DriftText& summary, bool passes);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    bool passes_ = false;
    QLabel* headline_ = makeParagraph(tr("Drift verdict"), TextRole::Heading);
    QLabel* detail_ = makeParagraph(tr("Drift finding"));
    QLabel* caveats_ = makeParagraph(tr("Drift caveats"), TextRole::Caption);
};

}  // namespace stridescope
