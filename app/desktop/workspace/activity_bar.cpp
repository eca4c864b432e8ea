#include "app/desktop/workspace/activity_bar.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "app/desktop/workspace/runner.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

ActivityBar::ActivityBar(const Runner& runner, QAction* cancel) : runner_(runner), cancel_(makeButton(cancel)) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    label_->setAccessibleName(tr("Activity"));
    label_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    progress_->setAccessibleName(tr("Progress"));
    progress_->setTextVisible(false);
    progress_->setFixedWidth(120);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(label_, 1);
    row->addWidget(progress_);
    row->addWidget(cancel_);

    fade_.setSingleShot(true);
    connect(&fade_, &QTimer::timeout, this, [this] { say({}); });
    connect(&runner, &Runner::progressed, this, &ActivityBar::showState);
    showState();
}

void ActivityBar::say(const QString& message) {
    message_ = message;
    if (!message.isEmpty()) fade_.start(std::chrono::seconds(5));
    showState();
}

void ActivityBar::showState() {
    const std::optional<std::size_t> line = runner_.computing();
    QString work = line ? tr("Computing line %1").arg(qGrouped(static_cast<Index>(*line) + 1)) : tr("Computing");
    if (const std::string left = timeLeftText(runner_.secondsLeft()); !left.empty()) work += ", " + qText(left);
    label_->setText(runner_.isBusy() ? work : message_);
    progress_->setValue(qRound(runner_.progress() * progress_->maximum()));
    progress_->setVisible(runner_.isBusy());
    cancel_->setVisible(runner_.isBusy());
}

}  // namespace stridescope
