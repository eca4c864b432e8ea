#pragma once

#include <QStringList>
#include <map>

#include "engine/lessons/question.h"

namespace stridescope {

/// How far a student has got with one question.
struct Attempt {
    /// In their order. Only the last can be right.
    QStringList guesses;
    bool isHinted = false;
    /// Set once the question has ended: to itself, or to why it could not be asked of the worksheet as it is now.
    std::optional<Result<Question>> ended;

    /// The question, if it was asked and has ended. Else null.
    const Question* answered() const { return ended && *ended ? &**ended : nullptr; }
    bool isRight() const {
        return answered() != nullptr && !guesses.isEmpty() && answered()->accepts(guesses.last().toStdString());
    }
};

/// A lesson's attempts, by the position of their pages.
using Attempts = std::map<std::size_t, Attempt>;

}  // namespace stridescope
