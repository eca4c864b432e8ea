#include "widgets/compare/pair_list.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QToolButton>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

PairList::PairList(PairModel& model, QWidget* parent) : QWidget(parent), model_(model) {
    table_->setAccessibleName(tr("Pairs"));
    table_->setModel(&model);
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setTextElideMode(Qt::ElideMiddle);
    table_->setShowGrid(false);
    table_->setWordWrap(false);
    table_->setTabKeyNavigation(false);
    table_->horizontalHeader()->hide();
    table_->verticalHeader()->hide();
    table_->horizontalHeader()->setSectionResizeMode(PairModel::NameColumn, QHeaderView::Stretch);
    suggestion_->setAccessibleName(tr("Suggested renaming"));
    suggestion_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    auto* column = new QVBoxLayout(this);
    column->addWidget(table_, 1);
    column->addWidget(summary_);
    column->addWidget(suggestion_);
    followTheme(this, [this, column] {
        column->setContentsMargins(0, 0, theme().px(8), 0);
        table_->verticalHeader()->setDefaultSectionSize(theme().px(24));
        table_->horizontalHeader()->setDefaultSectionSize(theme().px(78));
    });

    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
        if (!isMarking_ && !rows.isEmpty()) Q_EMIT rowChosen(rows.front().top());
    });
    connect(suggestion_, &QPushButton::clicked, this,
            [this] { Q_EMIT renamingAccepted(Renaming(*model_.listing()->suggestion)); });
    connect(&model, &PairModel::modelReset, this, &PairList::showSummary);
    connect(&model, &PairModel::compared, this, &PairList::showSummary);
    showSummary();
}

void PairList::showRow(int row) {
    const QScopedValueRollback marking(isMarking_, true);
    table_->setCurrentIndex(model_.index(row, PairModel::NameColumn));
    table_->scrollTo(table_->currentIndex());
}

QSize PairList::sizeHint() const {
    return {theme().px(230), theme().px(200)};
}

void PairList::showSummary() {
    summary_->setText(model_.listing() ? model_.summary() : QString());
    const std::optional<Renaming> rule = model_.listing() ? model_.listing()->suggestion : std::nullopt;
    suggestion_->setVisible(rule.has_value());
    if (!rule) return;
    suggestion_->setText(tr("Rename %1").arg(qText(rule->text()).replace(u'&', "&&")));
    suggestion_->setToolTip(plainToolTip(tr("More names pair with the rule %1").arg(qText(rule->text()))));
}

}  // namespace stridescope
