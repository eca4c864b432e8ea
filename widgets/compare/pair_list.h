#pragma once

#include <QWidget>

#include "widgets/compare/pair_model.h"

class QLabel;
class QPushButton;
class QTableView;

namespace stridescope {

/// The pairs of two files, with how many differ and, if names are left over, a rule that would pair them.
class PairList : public QWidget {
    Q_OBJECT

public:
    explicit PairList(PairModel& model, QWidget* parent = nullptr);

    /// Marks it, without a signal.
    void showRow(int row);

    QSize sizeHint() const override;

Q_SIGNALS:
    void rowChosen(int row);
    void renamingAccepted(const stridescope::Renaming& renaming);

private:
    void showSummary();

    PairModel& model_;
    QTableView* table_;
    QLabel* summary_;
    QPushButton* suggestion_;
    bool isMarking_ = false;
};

}  // namespace stridescope
