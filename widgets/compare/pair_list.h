#pragma once

#include <QPushButton>
#include <QTableView>

#include "widgets/common/controls.h"
#include "widgets/compare/pair_model.h"

namespace stridescope {

/// The pairs of two files, with how many differ and, if names are left over, a rule that would pair them.
class PairList : public QWidget {
    Q_OBJECT

public:
    explicit PairList(PairModel& model, QWidget* parent = nullptr);

    /// Highlights a row, and emits no signal.
    void showRow(int row);

    QSize sizeHint() const override;

Q_SIGNALS:
    void rowChosen(int row);
    void renamingAccepted(const stridescope::Renaming& renaming);

private:
    void sizeColumns();
    void showSummary();

    PairModel& model_;
    QLabel* title_ = makeLabel({}, TextRole::Title);
    QTableView* table_ = new QTableView;
    QLabel* summary_ = makeParagraph(tr("How many differ"), TextRole::Caption);
    QPushButton* suggestion_ = new QPushButton;
    bool isMarking_ = false;
};

}  // namespace stridescope
