#pragma once

#include <array>

#include "engine/cache/cache.h"
#include "engine/execution/run_control.h"
#include "engine/worksheet/evaluation.h"

/// What a lesson can ask about an operation. The answers are computed from the worksheet, but for multiple choice.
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
    Parallel,
    Choice
};

struct QuestionKindName {
    QuestionKind kind;
    /// The name in a session file.
    std::string_view key;
    std::string_view title;
    /// Points to the method. A page may have a better one.
    std::string_view hint;
};

/// In the order of the enumeration.
inline constexpr std::array<QuestionKindName, 12> kQuestionKinds{{
    {QuestionKind::NextRead, "next-read", "Click the cell that is read next",
     "Find the coordinate of the next step first. Then add each index times its stride to the offset."},
    {QuestionKind::Address, "address", "Click where the picked cell is stored",
     "Start at the offset, and add each index times the stride of its axis."},
    {QuestionKind::ViewOrCopy, "view-or-copy", "View or copy?",
     "Write down the addresses of the result's first cells. Can one stride for each axis reach them all?"},
    {QuestionKind::WhatShape, "shape", "What shape?",
     "Take the axes one at a time: where does each go, and how long is it there?"},
    {QuestionKind::WhatStrides, "strides", "What strides?",
     "For each axis of the result: if its index grows by 1, how far does the address move?"},
    {QuestionKind::WhatValue, "value", "What does the picked cell hold?",
     "Go through the lines in order, and follow only the cells that this one comes from."},
    {QuestionKind::Carries, "carries", "How many axes rewind after this step?",
     "Count from the last axis, for as long as each stands on its last index."},
    {QuestionKind::FailingStep, "failing-step", "At which step does the run stop?",
     "List the addresses step by step, and compare each with the two ends of the storage."},
    {QuestionKind::Misses, "misses", "How many cache misses?",
     "Count the lines that are touched. Then ask whether each is still in the cache when its turn comes again."},
    {QuestionKind::Bands, "bands", "How many bands?", "Make the cuts one after the other, and count the pieces."},
    {QuestionKind::Parallel, "parallel", "In parallel, or on one thread?",
     "Compare the work of the bands with what it costs to wake a thread."},
    {QuestionKind::Choice, "choice", "Multiple choice, with your own answers", ""},
}};

/// One answer that the author of a multiple-choice question offers.
struct Choice {
    static constexpr std::size_t kMaxCount = 6;

    std::string text;
    bool isRight = false;
    /// Why it is wrong, or right.
    std::string remark;

    bool operator==(const Choice&) const = default;
};

/// A wrong answer that a known mistake leads to, and a sentence that names the mistake but not the right answer.
struct Slip {
    std::string guess;
    std::string remark;
};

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
    std::vector<Choice> choices;
};

struct Question {
    /// The values of a larger given are not drawn.
    static constexpr Index kMaxDrawnCells = 96;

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
    /// Set if the answer is a finite float: the lowest and the highest number that round to it.
    std::optional<std::pair<double, double>> range;
    /// The same answer with fewer digits: at least three, and two after the point.
    std::vector<double> roundings;
    /// None of them is right.
    std::vector<Slip> slips;

    /// Whether the guess has the form of an answer, so that a typo does not count as wrong.
    bool understands(std::string_view guess) const;
    /// Whether the guess is right. Brackets, commas and spaces don't matter.
    bool accepts(std::string_view guess) const;
    /// Returns the remark of the first slip that gives this guess, or nothing.
    std::string_view remarkOn(std::string_view guess) const;
};

/// Returns the lowest and the highest number that round to a finite float.
std::pair<double, double> rangeRoundingTo(const Scalar& value);

/// Builds a question and computes its answer. A failure says why it cannot be asked of that subject.
Result<Question> poseQuestion(QuestionKind kind, const Evaluation& evaluation, const QuestionSubject& subject,
                              RunControl& control);

/// The positions of the lines that this one depends on through names and writes, ending with itself. It keeps the last
/// `maxLines`.
std::vector<std::size_t> linesBehind(const Evaluation& evaluation, std::size_t position, std::size_t maxLines);

}  // namespace stridescope
