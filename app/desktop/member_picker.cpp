#include "app/desktop/member_picker.h"

#include <QAbstractTableModel>
#include <QCoreApplication>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSortFilterProxyModel>
#include <QTreeView>
#include <QVBoxLayout>

#include "engine/core/shape.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

class MemberModel : public QAbstractTableModel {
public:
    MemberModel(std::shared_ptr<const io::TensorFile> file, QObject* parent)
        : QAbstractTableModel(parent), file_(std::move(file)) {}

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(file_->members().size());
    }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : 4; }

    QVariant headerData(int column, Qt::Orientation /*orientation*/, int role) const override {
        return role == Qt::DisplayRole ? QStringList{tr("Name"), tr("Dtype"), tr("Shape"), tr("Size")}.value(column)
                                       : QVariant();
    }

    Qt::ItemFlags flags(const QModelIndex& index) const override {
        const bool loads = index.isValid() && !file_->members()[index.row()].failure;
        return loads ? QAbstractTableModel::flags(index) : Qt::NoItemFlags;
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const io::Member& member = file_->members()[index.row()];
        if (role == Qt::ToolTipRole) {
            return plainToolTip(qText(member.failure ? member.failure->message : member.assumption));
        }
        if (role != Qt::DisplayRole) return {};
        if (index.column() == 0) return qText(member.name);
        if (member.failure) return index.column() == 2 ? qText(nameOf(member.failure->kind)) : QString();
        if (index.column() == 1) return qText(nameOf(member.dtype)) + (member.assumption.empty() ? "" : "?");
        if (index.column() == 2) return qTuple(member.shape);
        return qText(bytesText(saturatedProduct(countOf(member.shape), sizeOf(member.dtype))));
    }

private:
    std::shared_ptr<const io::TensorFile> file_;
};

/// Up and Down move through the list below it.
class SearchField : public QLineEdit {
public:
    explicit SearchField(QWidget* list) : list_(list) {}

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down) return QLineEdit::keyPressEvent(event);
        QCoreApplication::sendEvent(list_, event);
    }

private:
    QWidget* list_;
};

}  // namespace

MemberPicker::MemberPicker(std::shared_ptr<const io::TensorFile> file, const QString& fileName, QWidget* parent)
    : QDialog(parent), list_(new QTreeView) {
    setWindowTitle(tr("Tensors in %1").arg(fileName));
    const Index total = std::ssize(file->members());
    auto* filter = new QSortFilterProxyModel(this);
    filter->setSourceModel(new MemberModel(std::move(file), this));
    filter->setFilterCaseSensitivity(Qt::CaseInsensitive);

    list_->setAccessibleName(tr("Tensors"));
    list_->setModel(filter);
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->setTextElideMode(Qt::ElideMiddle);
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list_->header()->resizeSection(2, theme().px(170));
    auto* search = new SearchField(list_);
    search->setAccessibleName(tr("Search"));
    search->setPlaceholderText(tr("Search by name"));
    QLabel* count = makeLabel({}, TextRole::Caption);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* load = buttons->addButton(tr("Load"), QDialogButtonBox::AcceptRole);

    const auto narrow = [=, this](const QString& text) {
        filter->setFilterFixedString(text);
        int row = 0;
        while (row < filter->rowCount() && !filter->index(row, 0).flags().testFlag(Qt::ItemIsEnabled)) ++row;
        list_->setCurrentIndex(filter->index(row, 0));
        load->setEnabled(list_->selectionModel()->hasSelection());
        count->setText(tr("%1 of %2. Shift or Ctrl chooses several.")
                           .arg(qGrouped(filter->rowCount()), qText(countText(total, "tensor"))));
    };
    narrow({});
    connect(search, &QLineEdit::textChanged, this, narrow);
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this, load] { load->setEnabled(list_->selectionModel()->hasSelection()); });
    connect(list_, &QTreeView::doubleClicked, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* column = new QVBoxLayout(this);
    for (QWidget* part : std::initializer_list<QWidget*>{search, list_, count, buttons}) column->addWidget(part);
    resize(theme().px(720), theme().px(460));
}

std::vector<std::size_t> MemberPicker::chosen() const {
    const auto* filter = static_cast<const QSortFilterProxyModel*>(list_->model());
    std::vector<std::size_t> members;
    for (const QModelIndex& index : list_->selectionModel()->selection().indexes()) {
        if (index.column() == 0) members.push_back(filter->mapToSource(index).row());
    }
    std::ranges::sort(members);
    return members;
}

}  // namespace stridescope
