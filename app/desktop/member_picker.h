#pragma once

#include <QDialog>

#include "engine/io/tensor_file.h"

class QTreeView;

namespace stridescope {

/// Asks which of a file's tensors to load, in a list that can be searched.
class MemberPicker : public QDialog {
public:
    MemberPicker(std::shared_ptr<const io::TensorFile> file, const QString& fileName, QWidget* parent);

    /// Positions in the file's members, in its order.
    std::vector<std::size_t> chosen() const;

private:
    QTreeView* list_;
};

}  // namespace stridescope
