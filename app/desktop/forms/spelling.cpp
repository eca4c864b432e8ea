#include "app/desktop/forms/spelling.h"

#include "engine/functions/functions.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

QString Spelling::inModule(std::string_view usual, const QString& name) const {
    std::string_view module = usual == "F" ? "torch.nn.functional" : usual;
    for (const LineResultPtr& line : evaluation_.lines()) {
        for (const auto& [alias, imported] : line->imports) {
            if (imported == usual) module = alias;
        }
    }
    return qText(module) + u'.' + name;
}

QString Spelling::inLibrary(const QString& name) const {
    return dialect_ == Dialect::Stridescope ? name : inModule(dialect_ == Dialect::NumPy ? "np" : "torch", name);
}

QString Spelling::pointwise(const Function& function) const {
    QString name = qText(function.signatures.front().name);
    if (dialect_ == Dialect::Stridescope) return name;
    if (!function.isOwn()) {
        const auto found = std::ranges::find_if(function.signatures, [this](const Signature& each) {
            return libraryOf(each.home) == dialect_ && (each.home == "np" || each.home == "torch" || each.home == "F");
        });
        return found == function.signatures.end() ? QString() : inModule(found->home, qText(found->name));
    }
    const bool isLayer = name == "silu" || name == "gelu";
    if (dialect_ == Dialect::Torch) return inModule(isLayer ? "F" : "torch", name);
    if (isLayer || name == "sigmoid" || name == "relu") return {};
    return inLibrary(name == "clamp" ? "clip" : name);
}

QString Spelling::dtype(const QString& name) const {
    const bool isExtension = dialect_ == Dialect::NumPy && (name == "bfloat16" || name.startsWith("float8"));
    return isExtension ? inModule("ml_dtypes", name) : inLibrary(name);
}

QString Spelling::axis(int axis) const {
    return (dialect_ == Dialect::Torch ? "dim=" : "axis=") + QString::number(axis);
}

}  // namespace stridescope
