#include "widgets/lessons/page_editor.h"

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
    resize(QSize(theme().px(980), theme().px(660)).boundedTo(parent->size()));
    text_->setPlaceholderText(tr("Markdown: **bold**, *italic*, `code`, lists and tables"));
    explanation_->setPlaceholderText(tr("Shown below the answer"));
    activity_->setPlaceholderText(tr("What to do in the window. A web page sets it apart."));
    for (QPlainTextEdit* field : {activity_, hint_}) field->setMaximumHeight(theme().px(48));
    kind_->addItem(tr("None"));
    for (const QuestionKindName& kind : kQuestionKinds) kind_->addItem(qText(kind.title));
    kind_->setCurrentIndex(original_.question ? static_cast<int>(*original_.question) + 1 : 0);
    takesView_->setVisible(windowView_.has_value());
    preview_->setAccessibleName(tr("Preview"));

    form_->setSpacing(theme().px(8));
    const auto addField = [this](const QString& name, QWidget* field) {
        field->setAccessibleName(name);
        form_->addRow(name, field);
    };
    addField(tr("Title"), title_);
    addField(tr("Text"), text_);
    addField(tr("Try it"), activity_);
    form_->addRow(QString(), takesView_);
    addField(tr("Question"), kind_);
    form_->addRow(QString(), problem_);
    addField(tr("Wording"), prompt_);
    addField(tr("Choices"), choices_);
    addField(tr("Hint"), hint_);
    addField(tr("Explanation"), explanation_);
    auto* buttons = closingButtons(*this, QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    accept_ = buttons->button(QDialogButtonBox::Ok);
    auto* grid = new QGridLayout(this);
    grid->setHorizontalSpacing(theme().px(18));
    grid->addLayout(form_, 0, 0);
    grid->addWidget(preview_, 0, 1);
    grid->addWidget(buttons, 1, 0, 1, 2);
    grid->setColumnStretch(0, 3);
    grid->setColumnStretch(1, 2);

    for (QLineEdit* field : {title_, prompt_}) connect(field, &QLineEdit::textChanged, this, &PageEditor::preview);
    for (QPlainTextEdit* field : {text_, activity_, hint_, explanation_}) {
        field->setTabChangesFocus(true);
        connect(field, &QPlainTextEdit::textChanged, this, &PageEditor::preview);
    }
    connect(choices_, &ChoiceFields::changed, this, &PageEditor::preview);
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
    page.activity = activity_->toPlainText();
    page.prompt = prompt_->text();
    page.choices = choices_->choices();
    page.hint = hint_->toPlainText();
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
    for (QWidget* field : std::initializer_list<QWidget*>{prompt_, hint_, explanation_})
        field->setEnabled(edited.question.has_value());
    form_->setRowVisible(choices_, edited.question == QuestionKind::Choice);
    hint_->setPlaceholderText(edited.question ? edited.shownHint() : QString());
    const qsizetype length =
        std::max({edited.text.size(), edited.activity.size(), edited.hint.size(), edited.explanation.size()});
    const QString excess =
        length <= Page::kLongestText
            ? QString()
            : tr("A text has %1 characters, and the limit is %2.").arg(qGrouped(length), qGrouped(Page::kLongestText));
    accept_->setEnabled(excess.isEmpty());
    if (!edited.question) {
        posing_.cancel();
        showProblem(problem_, excess);
        return writePage(*preview_, edited, linesOf(edited, *evaluation_));
    }
    posing_.start([edited, evaluation = evaluation_](RunControl& control) { return edited.pose(*evaluation, control); },
                  [this, edited, excess](Result<Question> question) {
                      showProblem(problem_, question ? excess : qText(question.error().message));
                      prompt_->setPlaceholderText(question ? qText(question->prompt) : QString());
                      writePage(*preview_, edited, linesOf(edited, *evaluation_),
                                question ? Attempt{.ended = std::move(question)} : Attempt());
                  });
}

}  // namespace stridescope
