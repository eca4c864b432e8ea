#pragma once

#include <QComboBox>
#include <QJsonObject>
#include <QWidget>

#include "widgets/common/notes.h"
#include "widgets/common/problem_label.h"
#include "widgets/compare/pair_study.h"

class QLineEdit;

namespace stridescope {

/// What the user can change about a comparison besides its two sides.
struct CompareOptions {
    ToleranceChoice tolerance;
    PairingRules rules;

    /// Reads the options. One that is missing or wrong takes its default.
    static CompareOptions fromJson(const QJsonObject& json);
    /// Writes the options that differ from their defaults.
    QJsonObject toJson() const;

    bool operator==(const CompareOptions&) const = default;
};

/// The figures of the pair on screen, the tolerances, and how names pair.
class CompareInspector : public QWidget {
    Q_OBJECT

public:
    CompareInspector(Selection& selection, QWidget* parent);

    /// Shows the figures of a pair, once the study has its report.
    void display(const PairStudy& study);
    void showOptions(const CompareOptions& options);
    void offerPairing(bool isOffered) { pairing_->setVisible(isOffered); }

Q_SIGNALS:
    void optionsChosen(const stridescope::CompareOptions& options);
    void worstCellWanted();

private:
    QLineEdit* makeField(const QString& name);
    Result<CompareOptions> typedOptions() const;
    void takeTyped();
    NoteSection passingNotes(const Comparison& comparison);

    CompareOptions options_;
    Notes* notes_;
    QLineEdit* relative_ = makeField("rtol");
    QLineEdit* absolute_ = makeField("atol");
    QWidget* pairing_ = new QWidget;
    QComboBox* order_ = new QComboBox;
    QLineEdit* renamings_ = makeField(tr("Renaming rules"));
    QLabel* problem_ = makeProblemLabel();
};

}  // namespace stridescope
