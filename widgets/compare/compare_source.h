#pragma once

#include <QJsonObject>
#include <array>

#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// One side of a comparison, as the user chose it.
struct CompareSource {
    enum class Kind { None, Name, File };

    Kind kind = Kind::None;
    /// A name of the worksheet, or an absolute path.
    QString text;

    static CompareSource file(const QString& path);
    static CompareSource fromJson(const QJsonObject& json);
    QJsonObject toJson() const;

    /// The name, or the path's last part.
    QString title() const;
    /// Returns the tensor that a Name stands for at the end of the worksheet.
    Result<Tensor> tensorIn(const Evaluation& evaluation) const;

    bool operator==(const CompareSource&) const = default;
};

/// The reference, then the suspect.
using CompareSources = std::array<CompareSource, 2>;

bool lacksASide(const CompareSources& sources);

/// Lists the files that the worksheet loads, and then its names that hold tensors.
std::vector<CompareSource> sourcesIn(const Evaluation& evaluation);

/// Returns the two files that the worksheet loads members from, if there are exactly two.
std::optional<CompareSources> twoDumpsIn(const Evaluation& evaluation);

/// Guesses what to compare: the chosen tensor as the suspect, and the nearest other one with as many cells as its
/// reference.
CompareSources likelySources(const Evaluation& evaluation, LineId chosen);

}  // namespace stridescope
