#pragma once

#include <QWidget>

#include "widgets/compare/compare_source.h"

class QComboBox;

namespace stridescope {

/// Two lists to choose the reference and the suspect from, each of which ends in a file dialog.
class SourceBar : public QWidget {
    Q_OBJECT

public:
    explicit SourceBar(QWidget* parent = nullptr);

    void display(const CompareSources& chosen, const Evaluation& evaluation);
    /// Asks for the reference's file, and then for the suspect's.
    void askForTwoFiles();

Q_SIGNALS:
    void chosen(const stridescope::CompareSources& sources);

private:
    void fill(int side);
    void activate(int side, int row);
    CompareSource askFor(int side, bool isFolder, const CompareSource& near);

    std::array<QComboBox*, 2> boxes_{};
    QWidget* wholeFiles_ = nullptr;
    std::optional<CompareSources> dumps_;
    CompareSources chosen_;
    std::vector<CompareSource> offered_;
};

}  // namespace stridescope
