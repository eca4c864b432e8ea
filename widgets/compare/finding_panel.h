#pragma once

#include <QComboBox>
#include <QWidget>

#include "engine/compare/diagnosis/fix.h"
#include "engine/compare/tolerance.h"
#include "widgets/common/controls.h"

namespace stridescope {

/// The result of a comparison in a sentence or two and, if there are fixes, one of them with buttons to take it.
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
        /// A tolerance within which there would be a fix.
        std::optional<Tolerance> widerTolerance;

        bool operator==(const Finding&) const = default;
    };

    explicit FindingPanel(QWidget* parent = nullptr);

    void display(Finding finding);
    /// Reserves the height of a headline with buttons and two lines below it, also while there is less to say.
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
    QLabel* headline_ = makeParagraph(tr("Verdict"), TextRole::Heading);
    QLabel* detail_ = makeParagraph(tr("Finding"));
    QLabel* caveat_ = makeParagraph(tr("Caveat"), TextRole::Caption);
    QWidget* buttons_ = new QWidget;
    QWidget* widen_ = nullptr;
    QComboBox* choices_ = new QComboBox;
    QLabel* code_ = makeParagraph(tr("Fix"), TextRole::Code);
};

}  // namespace stridescope
