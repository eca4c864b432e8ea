#pragma once

#include <QTreeView>
#include <set>

#include "widgets/files/member_model.h"

namespace stridescope {

/// Shows a MemberModel. What is open, chosen and scrolled to is kept by name, so it lasts through new orders and
/// reloads.
class MemberTree : public QTreeView {
    Q_OBJECT

public:
    explicit MemberTree(MemberModel& members);

    /// Forgets what was open and chosen, and opens as many groups as make a short list.
    void startAfresh();

    /// Returns the chosen tensors in the order of the file.
    std::vector<std::size_t> chosenMembers() const;

Q_SIGNALS:
    /// The chosen tensors were activated by Enter or a double click.
    void membersActivated();
    /// A key or a click led to this tensor. A new order or a search does not count.
    void memberVisited(int member);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    std::string nameAt(const QModelIndex& index) const;
    QModelIndex indexNamed(const std::string& name) const;
    void visit(const QModelIndex& index);
    void remember();
    void recall();
    void fitColumns();

    MemberModel& members_;
    std::set<std::string> opened_;
    std::vector<std::string> chosen_;
    std::optional<std::string> current_;
    int scrolledTo_ = 0;
};

}  // namespace stridescope
