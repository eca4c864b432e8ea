#include "widgets/compare/pair_list.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QToolButton>

#include "widgets/common/qt_text.h"
#include "widgets/common/short_name.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

class NameDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->text = shortenedName(option->text, option->fontMetrics, option->rect.width() - theme().px(8));
    }
};

}  // namespace

PairList::PairList(PairModel& model, QWidget* parent) : QWidget(parent), model_(model) {
    table_->setAccessibleName(tr("Pairs"));
    table_->setModel(&model);
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setItemDelegateForColumn(PairModel::NameColumn, new NameDelegate(this));
    table_->setShowGrid(false);
    table_->setWordWrap(false);
    table_->setTabKeyNavigation(false);
    table_->horizontalHeader()->hide();
    table_->verticalHeader()->hide();
    table_->horizontalHeader()->setSectionResizeMode(PairModel::NameColumn, QHeaderView::Stretch);
    suggestion_->setAccessibleName(tr("Suggested renaming"));
    suggestion_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    auto* column = new QVBoxLayout(this);
    column->addWidget(title_);
    column->addWidget(table_, 1);
    column->addWidget(summary_);
    column->addWidget(suggestion_);
    followTheme(this, [this, column] {
        column->setContentsMargins(0, 0, theme().px(8), 0);
        table_->verticalHeader()->setDefaultSectionSize(theme().px(24));
        sizeColumns();
    });

    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
        if (!isMarking_ && !rows.isEmpty()) Q_EMIT rowChosen(rows.front().top());
    });
    connect(suggestion_, &QPushButton::clicked, this,
            [this] { Q_EMIT renamingAccepted(Renaming(*model_.listing()->pairing.suggestion)); });
    connect(&model, &PairModel::modelReset, this, &PairList::sizeColumns);
    connect(&model, &PairModel::modelReset, this, &PairList::showSummary);
    connect(&model, &PairModel::compared, this, &PairList::showSummary);
    showSummary();
}

void PairList::showRow(int row) {
    const QScopedValueRollback marking(isMarking_, true);
    const QModelIndex index = model_.index(row, PairModel::NameColumn);
    // A row that is in sight stays where it is, since the pointer may be on it.
    const bool isInSight = table_->viewport()->rect().contains(table_->visualRect(index).center());
    table_->setCurrentIndex(index);
    if (!isInSight) table_->scrollTo(index, QAbstractItemView::PositionAtCenter);
}

QSize PairList::sizeHint() const {
    return {theme().px(330), theme().px(200)};
}

void PairList::sizeColumns() {
    const auto widthOf = [](const QString& text) {
        return QFontMetrics(theme().text).horizontalAdvance(text) + theme().px(10);
    };
    table_->setColumnWidth(PairModel::ErrorColumn, widthOf("8.8e-08"));
    table_->setColumnWidth(PairModel::ResultColumn,
                           widthOf(model_.allowsRounding() ? tr("after the fault") : tr("✗ explained")));
}

void PairList::showSummary() {
    title_->setText(model_.allowsRounding() ? tr("Pairs, in the order of execution")
                                            : tr("Pairs and their relative errors"));
    summary_->setText(model_.listing() ? model_.summary() : QString());
    const std::optional<Renaming> rule = model_.listing() ? model_.listing()->pairing.suggestion : std::nullopt;
    suggestion_->setVisible(rule.has_value());
    if (!rule) return;
    suggestion_->setText(tr("Rename %1").arg(qText(rule->text()).replace(u'&', "&&")));
    suggestion_->setToolTip(plainToolTip(tr("More names pair with the rule %1").arg(qText(rule->text()))));
}

}  // namespace stridescope
