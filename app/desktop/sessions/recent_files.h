#pragma once

#include <QStringList>

/// The files that were last opened or saved, which every window of the program shares.
namespace stridescope::recent {

/// Returns their absolute paths, newest first.
QStringList files();
/// Returns the folder of the newest, where file dialogs start. Empty if there is none.
QString folder();
void add(const QString& path);
void clear();

}  // namespace stridescope::recent
