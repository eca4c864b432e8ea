#pragma once

#include <QMenu>
#include <QToolButton>

#include "engine/worksheet/evaluation.h"
#include "widgets/common/controls.h"

namespace stridescope {

/// The heading of the worksheet. It shows the dialect, and offers that of the library which the lines use.
/// It changes nothing itself.
class DialectBar : public QWidget {
    Q_OBJECT

public:
    DialectBar();

    void display(const Worksheet& worksheet);
    /// The menu of the dialects, which belongs in the Edit menu too.
    QMenu& menu() const { return *menu_; }

Q_SIGNALS:
    void dialectRequested(stridescope::Dialect dialect);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QMenu* menu_ = new QMenu(tr("&Behaves like"), this);
    /// It is empty where it does not fit.
    QLabel* caption_ = makeLabel({}, TextRole::Caption);
    QToolButton* chooser_ = new QToolButton;
    QWidget* offer_ = new QWidget;
    QLabel* offerText_ = makeLabel({}, TextRole::Caption);
    Dialect offered_ = Dialect::Stridescope;
};

}  // namespace stridescope
