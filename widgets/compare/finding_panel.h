#pragma once

#include <QAction>
#include <QComboBox>
#include <QWidget>

#include "engine/compare/diagnosis/fix.h"
#include "engine/compare/explanation/explanation.h"
#include "widgets/common/controls.h"

namespace stridescope {

/// The result of a comparison in a sentence or two and, if there are fixes or explanations, one of them with buttons to
/// take it.
class FindingPanel : public QWidget {
    Q_OBJECT

public:
    struct Finding {
        QString headline;
        QString detail;
        QString caveat;
        std::vector<Fix> fixes;
        std::vector<Explanation> explanations;
        /// What their expressions call the suspect.
        std::string name = "b";

        std::size_t choices() const { return fixes.size() + explanations.size(); }
        /// The worksheet expression of a choice over `suspect`.
        std::string code(std::size_t choice, std::string_view suspect) const;

        bool operator==(const Finding&) const = default;
    };

    explicit FindingPanel(QWidget* parent = nullptr);

    void display(Finding finding);
    /// Marks whether the pictures show the suspect after the chosen explanation.
    void setShowsResult(bool showsResult) { showResult_->setChecked(showsResult); }
    /// Reserves the height of a headline with buttons and two lines below it, also while there is less to say.
    void setKeepsRoom(bool keepsRoom);

Q_SIGNALS:
    void taken(std::size_t choice);
    /// Asks for pictures of the suspect after this explanation or, with none, as it is.
    void resultWanted(std::optional<std::size_t> explanation);

private:
    std::size_t choice() const { return choices_->currentIndex(); }
    void showChoice();
    void askForResult();
    void copy(Notation notation);

    Finding finding_;
    bool keepsRoom_ = false;
    QLabel* headline_ = makeParagraph(tr("Verdict"), TextRole::Heading);
    QLabel* detail_ = makeParagraph(tr("Finding"));
    QLabel* caveat_ = makeParagraph(tr("Caveat"), TextRole::Caption);
    QWidget* buttons_ = new QWidget;
    QList<QWidget*> copyButtons_;
    QAction* showResult_ = new QAction(tr("Show the result"), this);
    QWidget* resultButton_ = nullptr;
    QComboBox* choices_ = new QComboBox;
    QLabel* code_ = makeParagraph(tr("Fix"), TextRole::Code);
};

}  // namespace stridescope
