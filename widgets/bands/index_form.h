#pragma once

#include <QLineEdit>
#include <QWidget>

#include "widgets/bands/band_scene.h"
#include "widgets/common/problem_label.h"

namespace stridescope {

/// Shows the step's cell as a band (or chunk) and a local index, and as a flat index. Typing either picks that cell.
class IndexForm : public QWidget {
public:
    explicit IndexForm(QWidget* parent = nullptr);

    void setScene(BandScenePtr scene) { scene_ = std::move(scene); }
    void followStep();

private:
    Result<Index> typedLocal() const;
    Result<Index> typedFlat() const;
    void pick(const Result<Index>& position);

    BandScenePtr scene_;
    QLabel* bandLabel_ = nullptr;
    QLineEdit* band_ = new QLineEdit;
    QLineEdit* local_ = new QLineEdit;
    QLineEdit* flat_ = new QLineEdit;
    QLabel* problem_ = makeProblemLabel();
};

}  // namespace stridescope
