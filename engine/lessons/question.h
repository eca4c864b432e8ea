#pragma once

#include <array>

#include "engine/cache/cache.h"
#include "engine/execution/run_control.h"
#include "engine/worksheet/evaluation.h"

/// What a lesson can ask about an operation. No answer is ever stored: each is computed from the worksheet.
namespace stridescope {

enum class QuestionKind {
    NextRead,
    Address,
    ViewOrCopy,
    WhatShape,
    WhatStrides,
    WhatValue,
    Carries,
    FailingStep,
    Misses,
    Bands,
    Parallel
};

struct QuestionKindName {
    QuestionKind kind;
    /// In a session file.
    std::string_view key;
    std::string_view title;
};

/// In the order of the enumeration.
inline constexpr std::array<QuestionKindName, 11> kQuestionKinds{{
    {QuestionKind::NextRead, "next-read", "Click the cell that is read next"},
    {QuestionKind::Address, "address", "Click where the picked cell is stored"},
    {QuestionKind::ViewOrCopy, "view-or-copy", "View or copy?"},
    {QuestionKind::WhatShape, "shape", "What shape?"},
    {QuestionKind::WhatStrides, "strides", "What strides?"},
    {QuestionKind::WhatValue, "value", "What does the picked cell hold?"},
    {QuestionKind::Carries, "carries", "How many axes rewind after this step?"},
    {QuestionKind::FailingStep, "failing-step", "At which step does the run stop?"},
    {QuestionKind::Misses, "misses", "How many cache misses?"},
    {QuestionKind::Bands, "bands", "How many bands?"},
    {QuestionKind::Parallel, "parallel", "In parallel, or on one thread?"},
}};

/// What is asked about. Any of it may be out of range, since it comes from a file.
struct QuestionSubject {
    /// A position in the evaluation.
    std::size_t line = 0;
    /// By default the outermost.
    std::optional<Index> operation;
    Index step = 0;
    /// A position in `Trace::reads`.
    Index operand = 0;
    std::optional<Coordinate> cell;
    CacheGeometry cache;
};

struct Question {
    /// A tensor that may be seen before the guess.
    struct Given {
        std::string label;
        Tensor tensor;
        bool showsValues = true;
    };

    std::string prompt;
    std::vector<Given> givens;
    /// A sentence more that the answer depends on, or nothing.
    std::string premise;
    /// Answers on offer, and whether numbers can be typed besides.
    std::vector<std::string> choices;
    bool takesText = true;
    /// Set if the answer is an address in the storage of this tensor, so that it can be clicked too.
    std::optional<Tensor> storage;
    /// The addresses that were read so far, the latest last.
    std::vector<Index> visited;

    std::string answer;
    /// Why, with the numbers.
    std::string reason;
    /// The step that shows the answer, if that is not the subject's.
    std::optional<Index> answerStep;
    /// Set if the answer is a cell's value, which a guess has to round to.
    std::optional<Scalar> value;

    /// Whether the guess has the form of an answer, so that a slip of the finger does not count as wrong.
    bool understands(std::string_view guess) const;
    /// Brackets, commas and spaces don't matter.
    bool accepts(std::string_view guess) const;
};

/// A failure says why this cannot be asked of that subject.
Result<Question> poseQuestion(QuestionKind kind, const Evaluation& evaluation, const QuestionSubject& subject,
                              RunControl& control);

/// The positions of the last `most` lines that this one depends on through names and writes, itself the last.
std::vector<std::size_t> linesBehind(const Evaluation& evaluation, std::size_t position, std::size_t most);

}  // namespace stridescope
