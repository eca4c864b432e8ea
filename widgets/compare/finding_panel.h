#pragma once

#include <QWidget>

#include "engine/compare/diagnosis/fix.h"
#include "engine/compare/tolerance.h"

class QComboBox;
class QLabel;

namespace stridescope {

/// The answer in a sentence or two and, if there are fixes, one of them with buttons to take it.
class FindingPanel : public QWidget {
    Q_OBJECT

public:
    struct Finding {
        QString headline;
        QString detail;
        QString caveat;
        std::vector<Fix> fixes;
        /// What the fixes call the suspect.
        std::string name = "b";
        /// One within which there would be a fix.
        std::optional<Tolerance> widerTolerance;

        bool operator==(const Finding&) const = default;
    };

    explicit FindingPanel(QWidget* parent = nullptr);

    void display(Finding finding);
    /// For a headline with buttons and two lines below it, also while it has less to say.
    void setKeepsRoom(bool keepsRoom);

Q_SIGNALS:
    void fixTaken(const stridescope::Fix& fix);
    void toleranceTaken(const stridescope::Tolerance& tolerance);

private:
    const Fix& chosenFix() const;
    void showChosenFix();
    void copy(Notation notation);

    Finding finding_;
    bool keepsRoom_ = false;
    QLabel* headline_;
    QLabel* detail_;
    QLabel* caveat_;
    QWidget* buttons_;
    QWidget* widen_ = nullptr;
    QComboBox* choices_;
    QLabel* code_;
};

}  // namespace stridescope
