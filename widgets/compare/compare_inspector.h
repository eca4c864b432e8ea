#pragma once

#include <QJsonObject>

#include "widgets/common/notes.h"
#include "widgets/compare/pair_study.h"

class QComboBox;
class QLabel;
class QLineEdit;

namespace stridescope {

/// What the user can change about a comparison besides its two sides.
struct CompareOptions {
    ToleranceChoice tolerance;
    PairingRules rules;

    /// What is missing or wrong takes its default.
    static CompareOptions fromJson(const QJsonObject& json);
    /// Without what has its default.
    QJsonObject toJson() const;

    bool operator==(const CompareOptions&) const = default;
};

/// The figures of the pair on screen, the tolerances, and how names pair.
class CompareInspector : public QWidget {
    Q_OBJECT

public:
    CompareInspector(Selection& selection, QWidget* parent);

    /// It has no figures until the study has its report.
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
    QLineEdit* relative_;
    QLineEdit* absolute_;
    QWidget* pairing_;
    QComboBox* order_;
    QLineEdit* renamings_;
    QLabel* problem_;
};

}  // namespace stridescope
