#pragma once

#include <QWidget>

#include "engine/core/failure.h"

namespace stridescope {

/// A part of a view that can be exported alone: any drawing that has an accessible name, and lies in no other.
struct Panel {
    QWidget* widget = nullptr;
    /// That name, with a number if an earlier panel has it too.
    QString title;

    /// The title as a flag or a file name takes it: "storage-and-address".
    QString key() const { return title.toLower().replace(u' ', u'-'); }
};

/// Lists the panels that are on show, from the top down; or all that there are.
std::vector<Panel> panelsOf(const QWidget& figure, bool alsoHidden = false);

/// Finds one that is on show. The failure lists the keys of those that are.
Result<QWidget*> panelWithKey(const QWidget& figure, const QString& key);

}  // namespace stridescope
