#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

#include "widgets/common/job.h"
#include "widgets/common/problem_label.h"
#include "widgets/lessons/choice_fields.h"
#include "widgets/lessons/lesson_panel.h"

namespace stridescope {

/// The dialog in which a teacher writes a page, beside a preview with the answer that the engine computes.
class PageEditor : public QDialog {
    Q_OBJECT

public:
    /// If there is a `windowView`, the dialog offers it in place of the page's own view.
    PageEditor(Page page, std::optional<QJsonObject> windowView, EvaluationPtr evaluation, QWidget* parent);

    Page page() const;

    /// Asks before it drops what was typed.
    void reject() override;

private:
    void preview();

    Page original_;
    std::optional<QJsonObject> windowView_;
    EvaluationPtr evaluation_;
    QFormLayout* form_ = new QFormLayout;
    QLineEdit* title_ = new QLineEdit(original_.title);
    QPlainTextEdit* text_ = new QPlainTextEdit(original_.text);
    QPlainTextEdit* activity_ = new QPlainTextEdit(original_.activity);
    QCheckBox* takesView_ = new QCheckBox(tr("Show what the window shows now: line, tab, step and picked cell"), this);
    QComboBox* kind_ = new QComboBox;
    QLineEdit* prompt_ = new QLineEdit(original_.prompt);
    ChoiceFields* choices_ = new ChoiceFields(original_.choices);
    QPlainTextEdit* hint_ = new QPlainTextEdit(original_.hint);
    QPlainTextEdit* explanation_ = new QPlainTextEdit(original_.explanation);
    PageText* preview_;
    QLabel* problem_ = makeProblemLabel();
    QPushButton* accept_ = nullptr;
    Job posing_;
};

}  // namespace stridescope
