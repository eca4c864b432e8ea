#include "engine/codegen/statements.h"
#include "engine/codegen/expressions.h"
#include "engine/codegen/loop_python.h"
#include "engine/ops/node.h"
#include "engine/syntax/loop_syntax.h"
#include "engine/syntax/tokens.h"

#include <fmt/format.h>
#include <algorithm>

namespace stridescope::python {

namespace {

/// A flipped copy would not show a later write to the storage that it was made from.
bool isOutdatedLater(const Term& term, std::size_t position, const Survey& survey) {
    return term.isFlippedCopy && std::ranges::any_of(term.value.itemsOrSelf(), [&](const Value& item) {
               const auto written = item.as<Tensor>() != nullptr ? survey.written.find(item.as<Tensor>()->storageId())
                                                                 : survey.written.end();
               return written != survey.written.end() && written->second > position;
           });
}

/// The statement of a line. It is empty if the line only writes, since writes are in the prelude.
Result<std::string> codeOf(const LineResult& line, std::size_t position, Writer& writer) {
    if (line.loop() != nullptr) return loopCodeOf(line, writer);
    ExpressionEmitter expressions(line, writer);
    TRY(expressions.emitWrites());
    if (line.kind == LineKind::Write) return std::string();
    const Term value = TRY(expressions.termOf(*line.derivation));
    if (line.kind == LineKind::Expression) {
        const bool isShown =
            writer.isWholeWorksheet() && line.derivation->text != "assert" && value.value.as<None>() == nullptr;
        return isShown ? "print(" + value.text + ")" : value.text;
    }
    if (isOutdatedLater(value, position, writer.survey()))
        return fail(FailureKind::InvalidArgument,
                    "PyTorch's flip copies, so it would not show the write further down.");

    std::vector<std::string> names;
    for (const std::string& name : line.names) {
        names.push_back(Writer::nameFor(name));
        writer.state().missingNames.erase(name);
        writer.state().flippedNames.erase(name);
        if (value.isFlippedCopy) writer.state().flippedNames.insert(name);
    }
    return fmt::format("{} = {}", fmt::join(names, ", "), names.size() > 1 ? value.loose() : value.text);
}

}  // namespace

std::string statementsOf(const LineResult& line, std::size_t position, Writer& writer) {
    const std::vector<Token> tokens = tokenize(line.text);
    const bool hasComment = tokens.size() > 1 && tokens.end()[-2].kind == TokenKind::Comment;
    if (line.kind == LineKind::Nothing)
        return hasComment ? commentOf(tokens.end()[-2].text) : tokens.size() == 1 ? "\n" : "";
    if (line.failure)
        return commentOf(line.text) +
               commentOf(fmt::format("  {}: {}", nameOf(line.failure->kind), line.failure->message));

    const Result<std::string> code = codeOf(line, position, writer);
    const Writer::LineExtras extras = writer.takeExtras();
    if (!code) {
        if (line.kind == LineKind::Binding) writer.state().missingNames.insert(line.names.begin(), line.names.end());
        for (std::string& counter : counterNamesOf(line.text)) writer.state().missingNames.insert(std::move(counter));
        for (const NodePtr& version : line.written) writer.state().missingStorages.insert(version->storageId());
        return commentOf(line.text) + commentOf("  Left out. " + code.error().message);
    }
    std::string statements = extras.prelude + *code;
    if (statements.ends_with('\n')) statements.pop_back();
    const std::string_view comment = hasComment ? tokens.end()[-2].text : extras.remark;
    return statements + (comment.empty() ? "\n" : "  " + commentOf(comment));
}

}  // namespace stridescope::python
