#pragma once

#include <QComboBox>
#include <QWidget>
#include <array>

#include "engine/cache/cache.h"
#include "widgets/common/folding_row.h"
#include "widgets/common/problem_label.h"

class QLineEdit;

namespace stridescope {

/// A form for the cache's size, line size and ways, with presets. An invalid value is explained under its field, and
/// changes nothing.
class GeometryForm : public QWidget {
    Q_OBJECT

public:
    explicit GeometryForm(QWidget* parent = nullptr);

    const CacheGeometry& cacheGeometry() const { return geometry_; }
    /// The geometry that the user chose. Empty while the default applies.
    std::optional<CacheGeometry> chosen() const { return isChosen_ ? std::optional(geometry_) : std::nullopt; }
    /// Sets the user's choice, without emitting `edited`.
    void setChosen(const std::optional<CacheGeometry>& geometry);
    /// Picks the default geometry for a walk. A choice overrides it.
    void pickDefaultFor(Index steps);

    /// Adds a button at the right end of the row of fields.
    void addButton(QWidget* button);

Q_SIGNALS:
    void edited();

private:
    void display(const CacheGeometry& geometry);
    void commit();
    void explain(const QLineEdit* field, const Failure& failure);

    std::vector<CacheGeometry> presetGeometries_;
    CacheGeometry geometry_;
    bool isChosen_ = false;
    FoldingRow* row_ = new FoldingRow;
    QComboBox* presets_ = new QComboBox;
    /// The size, the line and the ways.
    std::array<QLineEdit*, 3> fields_{};
    QLabel* problem_ = makeProblemLabel();
};

}  // namespace stridescope
