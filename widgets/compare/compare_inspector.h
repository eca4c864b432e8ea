#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>

#include "widgets/common/notes.h"
#include "widgets/common/problem_label.h"
#include "widgets/compare/pair_study.h"

class QLineEdit;

namespace stridescope {

/// The figures of the pair on screen, and a form for the options that apply.
class CompareInspector : public QWidget {
    Q_OBJECT

public:
    CompareInspector(Selection& selection, QWidget* parent);

    /// Shows the figures of a pair, once the study has its report. `canAdd` offers to add the pair to the worksheet.
    void display(const PairModel& pairs, int row, const PairStudy& study, bool canAdd);
    void showOptions(const CompareOptions& options);

Q_SIGNALS:
    void optionsChosen(const stridescope::CompareOptions& options);
    void worstCellWanted();
    void pairTaken();

private:
    QLineEdit* makeField(const QString& name);
    QWidget* makePairing();
    Result<CompareOptions> typedOptions() const;
    void takeTyped();

    CompareOptions options_;
    Notes* notes_;
    QPushButton* add_ = new QPushButton(tr("Add both to the worksheet"));
    QWidget* tolerance_ = new QWidget;
    QLineEdit* relative_ = makeField("rtol");
    QLineEdit* absolute_ = makeField("atol");
    QComboBox* order_ = new QComboBox;
    QCheckBox* byValues_ = new QCheckBox(tr("Pair the rest by their values"));
    QLineEdit* renamings_ = makeField(tr("Renaming rules"));
    QWidget* pairing_ = makePairing();
    QComboBox* precision_ = new QComboBox;
    QLabel* problem_ = makeProblemLabel();
};

}  // namespace stridescope
