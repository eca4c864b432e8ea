#pragma once

#include <QString>

#include "engine/worksheet/evaluation.h"

namespace stridescope {

struct Function;

/// Writes names as a user of one dialect does, so that a line also runs in the library itself. A module goes by the
/// name that the worksheet imports it under.
class Spelling {
public:
    Spelling(Dialect dialect, const Evaluation& evaluation) : dialect_(dialect), evaluation_(evaluation) {}

    /// Returns "stack", "np.stack" or "torch.stack".
    QString inLibrary(const QString& name) const;
    /// Returns the name of a pointwise function, or nothing if the library lacks it.
    QString pointwise(const Function& function) const;
    QString dtype(const QString& name) const;
    /// Returns "axis=1" or "dim=1".
    QString axis(int axis) const;

private:
    /// `usual` is the name that the table of functions has for the module, such as "np" or "F".
    QString inModule(std::string_view usual, const QString& name) const;

    Dialect dialect_;
    const Evaluation& evaluation_;
};

}  // namespace stridescope
