#include <fmt/format.h>

#include <algorithm>
#include <locale>
#include <ranges>

#include "engine/cache/cache_run.h"
#include "engine/core/decimal.h"
#include "engine/core/text.h"
#include "engine/lessons/slips.h"
#include "engine/ops/materialize.h"
#include "engine/ops/pass.h"
#include "engine/stepping/narration.h"
#include "engine/stepping/run_order.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

constexpr std::string_view kItFails = "It fails";

/// "0 + 1·12 + 2·4 = 20"
std::string addressSum(const Layout& layout, const Coordinate& coordinate) {
    std::string text = std::to_string(layout.offset);
    for (int axis = 0; axis < layout.rank(); ++axis) {
        const Index stride = layout.strides[axis];
        text += fmt::format(" {} {}·{}", stride < 0 ? "−" : "+", coordinate[axis], std::abs(stride));
    }
    return fmt::format("{} = {}", text, layout.addressOf(coordinate));
}

std::string cellName(const std::string& label, const Coordinate& coordinate) {
    return coordinate.empty() ? label : fmt::format("{}[{}]", label, fmt::join(coordinate, ", "));
}

/// Shows a tensor that is read, as Steps draws it.
Question::Given givenOf(const Trace& trace, const Participant& read, bool showsValues = true) {
    return {read.label, trace.drawn(read), showsValues};
}

/// Builds each kind of question about one operation.
class QuestionBuilder {
public:
    QuestionBuilder(const Evaluation& evaluation, const QuestionSubject& subject, const Operation& operation,
                    RunControl& control)
        : evaluation_(evaluation),
          subject_(subject),
          line_(*evaluation.lines()[subject.line]),
          operation_(operation),
          control_(control) {}

    Result<Question> ask(QuestionKind kind) const {
        const bool takesFailure =
            kind == QuestionKind::ViewOrCopy || kind == QuestionKind::WhatShape || kind == QuestionKind::Choice;
        if (!operation_.result && !takesFailure)
            return fail(FailureKind::InvalidArgument, "The operation fails, so it has nothing to ask that of. {}",
                        operation_.failure->message);
        switch (kind) {
            case QuestionKind::NextRead: return nextRead();
            case QuestionKind::Address: return address();
            case QuestionKind::ViewOrCopy: return viewOrCopy();
            case QuestionKind::WhatShape: return shape();
            case QuestionKind::WhatStrides: return strides();
            case QuestionKind::WhatValue: return value();
            case QuestionKind::Carries: return carries();
            case QuestionKind::FailingStep: return failingStep();
            case QuestionKind::Misses: return misses();
            case QuestionKind::Bands: return bands();
            case QuestionKind::Choice: return choice();
            case QuestionKind::Parallel: break;
        }
        return parallel();
    }

private:
    /// Starts a question that shows the operands. A line that only names a tensor shows none: that is its result.
    Question withOperands(std::string prompt, bool showsValues = true) const {
        Question question{std::move(prompt)};
        const auto isWritten = [&](const Operand& operand) {
            return std::ranges::any_of(tokenize(line_.text),
                                       [&](const Token& token) { return token.text == operand.label; });
        };
        const auto add = [&](const Operand& operand) {
            if (!operand.tensor.isPlainNumber &&
                std::ranges::count(question.givens, operand.label, &Question::Given::label) == 0)
                question.givens.push_back({operand.label, operand.tensor, showsValues});
        };
        // What a function makes on its way is unknown to the student, and may give the answer away.
        const bool isExpanded =
            std::ranges::any_of(line_.operations, [](const Operation& each) { return !each.partOf.empty(); });
        if (isExpanded && !subject_.operation) {
            for (const Operation& each : line_.operations)
                std::ranges::for_each(each.operands | std::views::filter(isWritten), add);
        } else if (operation_.name != "name") {
            std::ranges::for_each(operation_.operands, add);
        }
        return question;
    }

    static Question withAnswer(Question question, std::string answer, std::string reason,
                               std::vector<Slip> slips = {}) {
        question.answer = std::move(answer);
        question.reason = std::move(reason);
        question.slips = std::move(slips);
        std::erase_if(question.slips, [&](const Slip& slip) { return question.accepts(slip.guess); });
        return question;
    }

    Question failed(Question question) const {
        return withAnswer(std::move(question), std::string(kItFails), operation_.failure->message);
    }

    /// The note on why it is a view or a copy, without that verdict; or else all the notes.
    std::string notes() const {
        for (std::string note : operation_.notes) {
            const std::size_t colon = note.find(": ");
            if ((!note.starts_with("A view") && !note.starts_with("A copy")) || colon == std::string::npos) continue;
            note.erase(0, colon + 2);
            note[0] = std::toupper(note[0], std::locale::classic());
            return note;
        }
        return fmt::format("{}", fmt::join(operation_.notes, " "));
    }

    /// The tensor that is asked about: the result, or for a write the whole tensor that it changed.
    Operand shown() const {
        if (writesInPlace(operation_.kind) && line_.tensor() != nullptr) return {line_.names.front(), *line_.tensor()};
        return {operation_.label, *operation_.result};
    }

    Result<Coordinate> cellOf(const Tensor& tensor) const {
        Coordinate cell = subject_.cell.value_or(Coordinate());
        if (!checkCoordinate(cell, tensor.shape()))
            return fail(FailureKind::InvalidArgument, "First pick a cell of the result, by clicking it.");
        return cell;
    }

    /// The operand whose reads are asked about. Fails unless the subject's step has another after it.
    Result<Participant> followedOperand(const Trace& trace) const {
        if (subject_.step < 0 || subject_.step >= trace.reachable() - 1)
            return fail(FailureKind::InvalidArgument, "Go to a step that has another after it.");
        if (subject_.operand < 0 || subject_.operand >= std::ssize(trace.reads()))
            return fail(FailureKind::InvalidArgument, "Follow an operand that is read.");
        const Participant& operand = trace.reads(subject_.step)[subject_.operand];
        if (trace.reads(subject_.step + 1)[subject_.operand].source != operand.source)
            return fail(FailureKind::InvalidArgument,
                        "The next step reads another tensor. Go to a step inside a piece.");
        if (trace.plan() || operand.tensor.plan())
            return fail(FailureKind::InvalidArgument, "Ask this of an operation on dense tensors.");
        return operand;
    }

    Result<Question> nextRead() const {
        const Trace trace(operation_);
        const Participant operand = TRY(followedOperand(trace));
        const Question::Given shown = givenOf(trace, operand, false);
        const auto cellAt = [&](Index step) {
            const Coordinate counters = trace.coordinateAt(step);
            const Participant& read = trace.reads(step)[subject_.operand];
            return trace.isCellByCell() ? counters : read.port.ownCoordinate(counters);
        };
        const Layout& layout = shown.tensor.layout;
        const Coordinate next = cellAt(subject_.step + 1);
        if (!checkCoordinate(next, layout.shape))
            return fail(FailureKind::InvalidArgument, "The next step has an index that is out of range.");
        Question question{fmt::format("Click the cell of {} that is read next.", shown.label)};
        question.givens = {shown};
        for (const Lookup& lookup : operand.port.lookups)
            question.givens.push_back(givenOf(trace, trace.reads()[lookup.port]));
        question.premise =
            fmt::format("Step {} has read {} at address {}.", subject_.step,
                        cellName(shown.label, cellAt(subject_.step)), layout.addressOf(cellAt(subject_.step)));
        question.storage = shown.tensor;
        constexpr Index kLongestTrail = 256;
        for (Index step = std::max<Index>(subject_.step - kLongestTrail, 0); step <= subject_.step; ++step) {
            if (trace.reads(step)[subject_.operand].source == operand.source)
                question.visited.push_back(layout.addressOf(cellAt(step)));
        }
        question.answerStep = subject_.step + 1;
        std::vector<Slip> slips = addressSlips(operation_, shown.tensor, next);
        if (trace.isCellByCell() && trace.at(subject_.step).carries > 0) {
            const Index once = question.visited.back() + layout.merged().strides.back();
            slips.insert(slips.begin(),
                         {std::to_string(once), "That adds the last stride once more, but that axis is at its end."});
        }
        return withAnswer(question, std::to_string(layout.addressOf(next)),
                          fmt::format("Step {} reads {}, at address {}.", subject_.step + 1,
                                      cellName(shown.label, next), addressSum(layout, next)),
                          std::move(slips));
    }

    Result<Question> address() const {
        const auto [label, tensor] = shown();
        if (tensor.plan()) return fail(FailureKind::InvalidArgument, "Ask this of a dense tensor.");
        const Coordinate cell = TRY(cellOf(tensor));
        Question question{fmt::format("Click the place in the storage that holds {}.", cellName(label, cell))};
        question.givens = {{label, tensor, false}};
        question.storage = tensor;
        // After a write, the new value would stand out.
        if (writesInPlace(operation_.kind)) question.storage->node = tensor.node->previous();
        return withAnswer(question, std::to_string(tensor.layout.addressOf(cell)),
                          fmt::format("Its address is {}.", addressSum(tensor.layout, cell)),
                          addressSlips(operation_, tensor, cell));
    }

    Result<Question> viewOrCopy() const {
        Question question = withOperands(fmt::format("Is {} a view or a copy?", operation_.label));
        question.choices = {"A view", "A copy", std::string(kItFails)};
        question.takesText = false;
        if (operation_.failure) return failed(question);
        if (operation_.kind == OperationKind::Build || writesInPlace(operation_.kind))
            return fail(FailureKind::InvalidArgument, "Ask this of an operation that makes one tensor from another.");
        const bool isView = operation_.kind == OperationKind::View;
        const std::string& answer = question.choices[isView ? 0 : 1];
        const std::string reason = notes();
        return withAnswer(question, answer,
                          !reason.empty() ? reason
                          : isView        ? "It shares the storage of its operand."
                                          : "A computed result has a storage of its own.");
    }

    Result<Question> shape() const {
        Question question = withOperands(fmt::format("What is the shape of {}?", operation_.label));
        question.choices = {std::string(kItFails)};
        if (operation_.failure) return failed(question);
        const Tensor& result = *operation_.result;
        return withAnswer(question, tupleText(result.shape()),
                          fmt::format("It has {}.", countText(result.count(), "cell")), shapeSlips(operation_));
    }

    Result<Question> strides() const {
        const Tensor& result = *operation_.result;
        if (result.plan()) return fail(FailureKind::InvalidArgument, "A banded tensor has no strides.");
        return withAnswer(withOperands(fmt::format("What are the strides of {}, in elements?", operation_.label)),
                          tupleText(result.layout.strides), notes(), strideSlips(operation_));
    }

    Result<Question> value() const {
        const auto [label, tensor] = shown();
        const Coordinate cell = TRY(cellOf(tensor));
        Cell found = valueAt(tensor, cell);
        if (!found.value) found = valueAt(TRY(hold(tensor, control_)).tensor, cell);
        if (!found.value || isComplex(tensor.dtype))
            return fail(FailureKind::InvalidArgument, "Pick a cell that holds a real number.");

        Question question = withOperands(fmt::format("What does {} hold?", cellName(label, cell)));
        if (operation_.kind == OperationKind::View || operation_.kind == OperationKind::Copy ||
            writesInPlace(operation_.kind))
            question.givens = asFirstMade();
        if (isFloat(tensor.dtype) && !found.value->isNan() && !found.value->isInfinite()) {
            question.range = rangeRoundingTo(*found.value);
            const double exact = found.value->toDouble();
            for (int digits = 3; digits < std::numeric_limits<double>::max_digits10; ++digits) {
                const double rounded = withDigits(exact, digits);
                if (std::abs(rounded - exact) <= 0.005) question.roundings.push_back(rounded);
            }
        }
        if (tensor.dtype == DType::Bool) {
            question.choices = {"True", "False"};
            question.takesText = false;
        }
        return withAnswer(question, found.value->text(), reasonForValue(tensor, cell),
                          valueSlips(operation_, tensor, cell));
    }

    /// A view's value follows from its address, and a computed one from the cells that were read for it.
    std::string reasonForValue(const Tensor& tensor, const Coordinate& cell) const {
        if (tensor.plan() || operation_.kind == OperationKind::Build) return {};
        if (operation_.kind == OperationKind::View || writesInPlace(operation_.kind))
            return cell.empty() ? "" : fmt::format("It lies at address {}.", addressSum(tensor.layout, cell));
        const Trace trace(operation_);
        if (operation_.kind == OperationKind::Reduction && tensor.count() > 0)
            return fmt::format("It combines {}.",
                               countText(trace.total() / tensor.count(), trace.isProduct() ? "product" : "cell"));
        if (trace.formula().combiner || trace.failure() || !trace.written() || trace.shape() != tensor.shape())
            return {};
        const TraceStep step = trace.at(trace.stepOf(cell));
        const std::optional<int> branch = chosenBranch(Walk(operation_, false), step);
        std::vector<std::string> reads;
        for (int k = 0; k < std::ssize(step.reads); ++k) {
            const Participant& read = trace.reads(step.step)[k];
            const std::optional<Scalar>& value = step.reads[k].cell.value;
            if (!value || read.isIndex || (branch ? k != *branch : read.tensor.isPlainNumber)) continue;
            std::string text = read.tensor.isPlainNumber
                                   ? value->text()
                                   : fmt::format("{} = {}", ownCellName(read, cell), value->text());
            if (std::ranges::count(reads, text) == 0) reads.push_back(std::move(text));
        }
        if (reads.empty()) return {};
        if (branch)
            return fmt::format("The mask is {} there, so it takes {}.", *branch == 1 ? "True" : "False", reads.front());
        return fmt::format("It comes from {}.", fmt::join(reads, " and "));
    }

    /// The first tensor over the operand's storage, before any write. The operand itself would show the answer.
    std::vector<Question::Given> asFirstMade() const {
        if (operation_.operands.empty()) return {};
        const StorageId storage =
            (writesInPlace(operation_.kind) ? *operation_.result : operation_.operands.front().tensor).storageId();
        for (const LineResultPtr& earlier : std::span(evaluation_.lines()).first(subject_.line)) {
            if (earlier->kind == LineKind::Binding && earlier->tensor() != nullptr &&
                earlier->tensor()->storageId() == storage)
                return {{earlier->names.front() + " at first", *earlier->tensor()}};
        }
        return {};
    }

    Result<Question> carries() const {
        const Trace trace(operation_);
        const Participant operand = TRY(followedOperand(trace));
        const TraceStep now = trace.at(subject_.step);
        Question question{"How many axes rewind on the way to the next step?"};
        question.givens = {givenOf(trace, operand)};
        question.premise =
            trace.isCellByCell()
                ? fmt::format("Step {} has read {}.", subject_.step, cellName(operand.label, now.coordinate))
                : fmt::format(
                      "Step {} is at {} of loops over {}.", subject_.step,
                      tupleText(coordinateOf(trace.localStepOf(subject_.step), trace.walkAt(0, subject_.step).shape)),
                      tupleText(trace.walkAt(0, subject_.step).shape));
        return withAnswer(
            question, std::to_string(now.carries),
            fmt::format("The coordinate goes from {} to {}.", tupleText(now.coordinate),
                        tupleText(trace.coordinateAt(subject_.step + 1))),
            {{std::to_string(now.carries + 1), "That also counts the axis that takes the carry. It advances."}});
    }

    Result<Question> failingStep() const {
        const Trace trace(operation_);
        Question question{"At which step, counting from 0, does the run go out of bounds?"};
        question.choices = {"It never does"};
        for (int source = 0; source < trace.sourceCount(); ++source) {
            const Participant& read = trace.sourceAt(source);
            if (read.tensor.isPlainNumber) continue;
            question.givens.push_back(givenOf(trace, read, read.isIndex));
            question.premise +=
                fmt::format("The storage of {} has {}. ", read.label, countText(read.tensor.storageCount(), "cell"));
        }
        const std::optional<FailedAccess>& failure = trace.failure();
        if (!failure)
            return withAnswer(question, question.choices.front(),
                              fmt::format("All {} stay in bounds.", countText(trace.total(), "step")));
        question.answerStep = failure->step;
        return withAnswer(
            question, std::to_string(failure->step),
            fmt::format("Step {} is at {}, and asks for address {}.", failure->step,
                        tupleText(trace.coordinateAt(failure->step)), failure->address),
            {{std::to_string(failure->step + 1), "That counts the steps from 1. The first is step 0."},
             {std::to_string(failure->address), "That is an address, and the question asks for a step."}});
    }

    Result<Question> misses() const {
        TRY(subject_.cache.check());
        const Trace trace(operation_);
        constexpr Index kMaxSimulatedSteps = 100'000'000;
        if (trace.reachable() > kMaxSimulatedSteps) {
            return fail(FailureKind::LimitExceeded, "The walk has {}, and misses are counted for up to {}.",
                        countText(trace.reachable(), "step"), groupedText(kMaxSimulatedSteps));
        }
        const CacheCounts counts =
            TRY(runCache(TRY(AccessOrder::asWritten(operation_, subject_.cache.bytes)), subject_.cache, control_))
                .counts();
        Question question{
            fmt::format("How many of the {} miss the cache?", countText(counts.accesses, "access", "accesses"))};
        for (int source = 0; source < trace.sourceCount(); ++source) {
            if (const Participant& read = trace.sourceAt(source); !read.tensor.isPlainNumber)
                question.givens.push_back(givenOf(trace, read));
        }
        question.premise = fmt::format("The cache starts empty and holds {}.", subject_.cache.text());
        question.answerStep = trace.reachable() - 1;
        return withAnswer(question, std::to_string(counts.misses),
                          fmt::format("That leaves {}, and makes {}.", countText(counts.hits(), "hit"),
                                      countText(counts.evictions, "eviction")),
                          {{std::to_string(counts.hits()), "That many hit. The question asks for the misses."}});
    }

    Result<Question> bands() const {
        Question question = withOperands(fmt::format("How many bands does {} have?", operation_.label), false);
        question.choices = {"It is dense"};
        const BandPlanPtr& plan = operation_.result->plan();
        if (!plan) return withAnswer(question, question.choices.front(), notes());
        constexpr std::size_t kMaxListed = 12;
        std::vector<Index> rows;
        for (const auto& leaf : plan->leaves()) {
            if (rows.size() < kMaxListed) rows.push_back(leaf.rows);
        }
        return withAnswer(question, std::to_string(plan->leaves().size()),
                          fmt::format("Their rows: {}{}.", fmt::join(rows, ", "),
                                      plan->leaves().size() > rows.size() ? " and so on" : ""));
    }

    Result<Question> parallel() const {
        if (operation_.result->plan())
            TRY(materialize(operation_.result->node, control_, evaluation_.settings().schedule));
        const std::shared_ptr<const RunRecord> record = recordOf(operation_);
        if (!record || !record->schedule)
            return fail(FailureKind::InvalidArgument, "Ask this of an operation that is computed band by band.");
        const Schedule& schedule = *record->schedule;
        Question question = withOperands(fmt::format("Do the bands of {} run in parallel?", operation_.label), false);
        question.premise = fmt::format("It has {}.", countText(schedule.workers, "worker"));
        question.choices = {"In parallel", "On one thread"};
        question.takesText = false;
        const auto tests = schedule.tests();
        const auto broken = std::ranges::find(tests, false) - tests.begin();
        return withAnswer(question, question.choices[schedule.isParallel() ? 0 : 1],
                          schedule.isParallel() ? "All five tests hold."
                                                : fmt::format("A test fails: {}.", schedule.verdicts()[broken]));
    }

    Result<Question> choice() const {
        const std::vector<Choice>& choices = subject_.choices;
        if (choices.size() < 2 || choices.size() > Choice::kMaxCount)
            return fail(FailureKind::InvalidArgument, "Give 2 to {} choices, not {}.", Choice::kMaxCount,
                        choices.size());
        if (std::ranges::count(choices, true, &Choice::isRight) != 1)
            return fail(FailureKind::InvalidArgument, "Mark exactly one choice as right.");
        Question question = withOperands("Which is right?");
        question.takesText = false;
        std::vector<Slip> slips;
        for (const auto& [text, isRight, remark] : choices) {
            if (text.empty() || std::ranges::count(question.choices, text) > 0)
                return fail(FailureKind::InvalidArgument, "Give each choice a text of its own.");
            question.choices.push_back(text);
            slips.push_back({text, remark});
        }
        const Choice& right = *std::ranges::find(choices, true, &Choice::isRight);
        return withAnswer(question, right.text, right.remark, std::move(slips));
    }

    const Evaluation& evaluation_;
    const QuestionSubject& subject_;
    const LineResult& line_;
    const Operation& operation_;
    RunControl& control_;
};

}  // namespace

Result<Question> poseQuestion(QuestionKind kind, const Evaluation& evaluation, const QuestionSubject& subject,
                              RunControl& control) {
    if (subject.line >= evaluation.lines().size())
        return fail(FailureKind::InvalidArgument, "There is no line to ask about.");
    const LineResult& line = *evaluation.lines()[subject.line];
    const Index operation = subject.operation.value_or(std::ssize(line.operations) - 1);
    const bool failedElsewhere =
        line.failure && !subject.operation && (line.operations.empty() || !line.operations.back().failure);
    if (failedElsewhere)
        return fail(FailureKind::InvalidArgument, "Line {} fails. {}", subject.line + 1, line.failure->message);
    if (operation < 0 || operation >= std::ssize(line.operations))
        return fail(FailureKind::InvalidArgument, "Line {} has no such operation on tensors to ask about.",
                    subject.line + 1);
    // A failed operation is labelled with its text, which would give away that it fails.
    Operation asked = line.operations[operation];
    if (operation + 1 == std::ssize(line.operations) && line.kind == LineKind::Binding && line.names.size() == 1)
        asked.label = line.names.front();
    Question question = TRY(QuestionBuilder(evaluation, subject, asked, control).ask(kind));
    // A small operand that was fused into the line, or is one of a failed line, has no values yet. One that cannot be
    // computed is drawn without them.
    for (const Question::Given& given : question.givens) {
        if (given.showsValues && given.tensor.node->count() <= Question::kMaxDrawnCells)
            std::ignore = hold(given.tensor, control);
    }
    return question;
}

}  // namespace stridescope
