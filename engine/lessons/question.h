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
    /// The name in a session file.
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

/// The line, step and cell that a question is about. Any of it may be out of range, since it comes from a file.
struct QuestionSubject {
    /// A position in the evaluation.
    std::size_t line = 0;
    /// A position among the line's operations; by default the outermost.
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
    /// An extra sentence that the answer depends on, if any.
    std::string premise;
    /// The multiple choices, and whether numbers can be typed as well.
    std::vector<std::string> choices;
    bool takesText = true;
    /// Set if the answer is an address in the storage of this tensor, so that it can be clicked too.
    std::optional<Tensor> storage;
    /// The addresses that were read so far, the latest last.
    std::vector<Index> visited;

    std::string answer;
    /// The explanation of the answer, with its numbers.
    std::string reason;
    /// The step that shows the answer, if that is not the subject's.
    std::optional<Index> answerStep;
    /// Set if the answer is a cell's value, which a guess has to round to.
    std::optional<Scalar> value;

    /// Whether the guess has the form of an answer, so that a typo does not count as wrong.
    bool understands(std::string_view guess) const;
    /// Whether the guess is right. Brackets, commas and spaces don't matter.
    bool accepts(std::string_view guess) const;
};

/// Builds a question and computes its answer. A failure says why it cannot be asked of that subject.
Result<Question> poseQuestion(QuestionKind kind, const Evaluation& evaluation, const QuestionSubject& subject,
                              RunControl& control);

/// The positions of the lines that this one depends on through names and writes, ending with itself. It keeps the last
/// `maxLines`.
std::vector<std::size_t> linesBehind(const Evaluation& evaluation, std::size_t position, std::size_t maxLines);

}  // namespace stridescope
