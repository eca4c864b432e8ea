#pragma once

#include <QPushButton>

#include "engine/io/tensor_file.h"
#include "widgets/common/controls.h"
#include "widgets/common/job.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// Describes a reading: "As float16", "With a decimal comma".
QString titleOf(const io::Reading& reading);

/// Says what the chosen line had to assume about its file, or could not decide, and offers the other readings.
/// It is hidden for any other line.
class AssumptionBar : public QWidget {
    Q_OBJECT

public:
    explicit AssumptionBar(const Selection& selection);

Q_SIGNALS:
    void rewriteRequested(stridescope::LineId line, const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void follow();
    void offer(const std::vector<io::Reading>& readings);

    const Selection& selection_;
    LineResultPtr line_;
    QLabel* text_ = makeParagraph(tr("Assumption"));
    QPushButton* change_ = new QPushButton(tr("Read it otherwise"));
    Job asking_;
};

}  // namespace stridescope
