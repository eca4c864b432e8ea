#include "widgets/lessons/page_editor.h"

#include <QFormLayout>
#include <QMessageBox>
#include <QPushButton>

#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/lessons/page_text.h"

namespace stridescope {

PageEditor::PageEditor(Page page, std::optional<QJsonObject> windowView, EvaluationPtr evaluation, QWidget* parent)
    : QDialog(parent),
      original_(std::move(page)),
      windowView_(std::move(windowView)),
      evaluation_(std::move(evaluation)),
      preview_(new PageText) {
    setWindowTitle(tr("Lesson page"));
    resize(QSize(theme().px(980), theme().px(560)).boundedTo(parent->size()));
    text_->setPlaceholderText(tr("Markdown: **bold**, *italic*, `code`, lists and tables"));
    explanation_->setPlaceholderText(tr("Shown after the guess, below the computed answer"));
    kind_->addItem(tr("None"));
    for (const QuestionKindName& kind : kQuestionKinds) kind_->addItem(qText(kind.title));
    kind_->setCurrentIndex(original_.question ? static_cast<int>(*original_.question) + 1 : 0);
    takesView_->setVisible(windowView_.has_value());
    preview_->setAccessibleName(tr("Preview"));

    auto* form = new QFormLayout;
    form->setSpacing(theme().px(8));
    const auto addField = [form](const QString& name, QWidget* field) {
        field->setAccessibleName(name);
        form->addRow(name, field);
    };
    addField(tr("Title"), title_);
    addField(tr("Text"), text_);
    form->addRow(QString(), takesView_);
    addField(tr("Question"), kind_);
    form->addRow(QString(), problem_);
    addField(tr("Wording"), prompt_);
    addField(tr("Explanation"), explanation_);
    auto* buttons = closingButtons(*this, QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    accept_ = buttons->button(QDialogButtonBox::Ok);
    auto* grid = new QGridLayout(this);
    grid->setHorizontalSpacing(theme().px(18));
    grid->addLayout(form, 0, 0);
    grid->addWidget(preview_, 0, 1);
    grid->addWidget(buttons, 1, 0, 1, 2);
    grid->setColumnStretch(0, 3);
    grid->setColumnStretch(1, 2);

    for (QLineEdit* field : {title_, prompt_}) connect(field, &QLineEdit::textChanged, this, &PageEditor::preview);
    for (QPlainTextEdit* field : {text_, explanation_}) {
        field->setTabChangesFocus(true);
        connect(field, &QPlainTextEdit::textChanged, this, &PageEditor::preview);
    }
    connect(takesView_, &QCheckBox::toggled, this, &PageEditor::preview);
    connect(kind_, &QComboBox::currentIndexChanged, this, &PageEditor::preview);
    title_->setFocus();
    preview();
}

Page PageEditor::page() const {
    Page page = original_;
    page.title = title_->text();
    page.text = text_->toPlainText();
    if (takesView_->isChecked()) page.view = *windowView_;
    page.question =
        kind_->currentIndex() > 0 ? std::optional(static_cast<QuestionKind>(kind_->currentIndex() - 1)) : std::nullopt;
    if (original_.question) page.stored.remove("question");
    page.prompt = prompt_->text();
    page.explanation = explanation_->toPlainText();
    return page;
}

void PageEditor::reject() {
    const bool isChanged = jsonOfPages({page()}) != jsonOfPages({original_});
    if (!isChanged || QMessageBox::question(this, windowTitle(), tr("Discard the changes to this page?"),
                                            QMessageBox::Discard | QMessageBox::Cancel) == QMessageBox::Discard)
        QDialog::reject();
}

void PageEditor::preview() {
    const Page edited = page();
    prompt_->setEnabled(edited.question.has_value());
    explanation_->setEnabled(edited.question.has_value());
    const qsizetype length = std::max(edited.text.size(), edited.explanation.size());
    const QString excess =
        length <= Page::kLongestText
            ? QString()
            : tr("A text has %1 characters, and the limit is %2.").arg(qGrouped(length), qGrouped(Page::kLongestText));
    accept_->setEnabled(excess.isEmpty());
    if (!edited.question) {
        posing_.cancel();
        showProblem(problem_, excess);
        return writePage(*preview_, edited, linesOf(edited, *evaluation_), nullptr);
    }
    posing_.start([edited, evaluation = evaluation_](RunControl& control) { return edited.pose(*evaluation, control); },
                  [this, edited, excess](Result<Question> question) {
                      showProblem(problem_, question ? excess : qText(question.error().message));
                      prompt_->setPlaceholderText(question ? qText(question->prompt) : QString());
                      const Verdict verdict{{}, std::move(question)};
                      writePage(*preview_, edited, linesOf(edited, *evaluation_),
                                verdict.question ? &verdict : nullptr);
                  });
}

}  // namespace stridescope
