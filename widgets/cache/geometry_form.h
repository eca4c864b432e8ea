#pragma once

#include <QWidget>
#include <array>

#include "engine/cache/cache.h"

class QComboBox;
class QLabel;
class QLineEdit;

namespace stridescope {

class FoldingRow;

/// The cache's size, line and ways, typed or taken from a preset. What is impossible is explained under its field,
/// and leaves the geometry as it was.
class GeometryForm : public QWidget {
    Q_OBJECT

public:
    explicit GeometryForm(QWidget* parent = nullptr);

    const CacheGeometry& cacheGeometry() const { return geometry_; }
    /// Empty while it still follows the size of the walk.
    std::optional<CacheGeometry> chosen() const { return isChosen_ ? std::optional(geometry_) : std::nullopt; }
    /// These never signal.
    void setChosen(const std::optional<CacheGeometry>& geometry);
    /// Unless one was chosen, takes the blackboard's cache for a short walk and a typical L1 for a long one.
    void suit(Index steps);

    /// At the right end of the row of fields.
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
    FoldingRow* row_;
    QComboBox* presets_;
    /// The size, the line and the ways.
    std::array<QLineEdit*, 3> fields_{};
    QLabel* problem_;
};

}  // namespace stridescope
