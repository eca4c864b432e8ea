#pragma once

#include <QDialog>

#include "widgets/common/job.h"
#include "widgets/lessons/lesson_panel.h"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPlainTextEdit;

namespace stridescope {

/// Where a teacher writes a page, beside a preview with the answer that the engine computes.
class PageEditor : public QDialog {
    Q_OBJECT

public:
    /// With `windowView`, it offers that in place of the page's own view.
    PageEditor(Page page, std::optional<QJsonObject> windowView, EvaluationPtr evaluation, QWidget* parent);

    Page page() const;

    /// Asks before it drops what was typed.
    void reject() override;

private:
    void preview();

    Page original_;
    std::optional<QJsonObject> windowView_;
    EvaluationPtr evaluation_;
    QLineEdit* title_;
    QPlainTextEdit* text_;
    QCheckBox* takesView_;
    QComboBox* kind_;
    QLineEdit* prompt_;
    QPlainTextEdit* explanation_;
    PageText* preview_;
    QLabel* problem_;
    QPushButton* accept_ = nullptr;
    Job posing_;
};

}  // namespace stridescope
