#include "widgets/layout/layout_notes.h"

#include <fmt/format.h>

#include "engine/io/readers.h"
#include "engine/layouts/broadcast_stages.h"
#include "engine/layouts/layout_facts.h"
#include "engine/ops/given.h"
#include "engine/stepping/narration.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr Index kMaxSharers = 12;

QString shownLabel(const Operand& operand) {
    return qText(indexableLabel(operand.label));
}

NoteSection numbersOf(const Operand& subject) {
    const Tensor& tensor = subject.tensor;
    NoteSection section{QObject::tr("Layout of %1").arg(shownLabel(subject))};
    const auto add = [&](const QString& name, const Spans& value) {
        section.rows.push_back(NoteRow::code(factSpans(name, value)));
    };
    Strides bytes = tensor.layout.strides;
    for (Index& stride : bytes) stride *= sizeOf(tensor.dtype);
    add(QObject::tr("dtype"), {{qText(nameOf(tensor.dtype))}});
    add(QObject::tr("shape"), tupleSpans(tensor.shape(), tensor.axes));
    add(QObject::tr("strides"), tupleSpans(tensor.layout.strides, tensor.axes));
    add(QObject::tr("in bytes"), tupleSpans(bytes, tensor.axes));
    add(QObject::tr("offset"), {{qText(signedText(tensor.layout.offset))}});
    for (const std::string& fact : layoutFacts(tensor)) section.say(qText(fact));
    return section;
}

NoteSection mergeNotes(const Operand& operand) {
    NoteSection section{QObject::tr("Which axes of %1 merge").arg(shownLabel(operand))};
    for (const AxisPair& pair : adjacentAxesOf(operand.tensor.layout)) {
        const auto axis = [&](int number) {
            return Span{QString::number(number), theme().axis(operand.tensor.axes[number].id), true};
        };
        section.rows.push_back(NoteRow::code({pair.merges ? Span{"✓ ", theme().success} : Span{"✗ ", theme().failure},
                                              axis(pair.outer),
                                              {QObject::tr(" and ")},
                                              axis(pair.inner),
                                              {": " + qText(pair.equation)}}));
    }
    if (!section.rows.empty())
        section.say(QObject::tr("Two axes merge if the outer stride is the inner extent × the inner stride."),
                    theme().muted);
    return section;
}

NoteSection sharerNotes(Selection& selection, const Tensor& tensor) {
    NoteSection section{QObject::tr("Names over this storage")};
    for (const LineResultPtr& line : selection.evaluation()->lines()) {
        const Tensor* other = line->tensor();
        if (line->kind != LineKind::Binding || other == nullptr || other->storageId() != tensor.storageId()) continue;
        if (std::ssize(section.rows) == kMaxSharers) {
            section.say(QObject::tr("and more"), theme().muted);
            break;
        }
        NoteRow& row = section.rows.emplace_back(NoteRow::code(Spans{{qText(line->names.front()) + u' ', {}, true}} +
                                                               tupleSpans(other->shape(), other->axes)));
        if (line->id == selection.lineId()) row.highlight = theme().accent;
        row.onClick = [&selection, id = line->id] { selection.choose(id); };
    }
    return section;
}

/// The members that share a loaded tensor's storage in its file, whether or not a line loads them. Null unless there
/// are several.
const std::vector<std::string>* sharersInFileOf(const Tensor& tensor) {
    const auto* given = tensor.node->as<recipe::Given>();
    return given != nullptr && given->file ? given->file->sharers.get() : nullptr;
}

QString sharedInFileText(const std::vector<std::string>& sharers) {
    constexpr Index kMaxNamed = 3;
    QStringList names;
    for (Index k = 0; k < std::min(kMaxNamed, std::ssize(sharers)); ++k) names << qText(io::excerptOf(sharers[k]));
    const Index more = std::ssize(sharers) - names.size();
    const QString last = more > 0 ? QObject::tr("%1 more").arg(qGrouped(more)) : names.takeLast();
    return QObject::tr("The file keeps %1 and %2 in this one storage.").arg(names.join(", "), last);
}

}  // namespace

Spans verdictOf(const Operation& operation) {
    const Theme& look = theme();
    const auto verdict = [](const QString& word, const QColor& colour, const QString& bytes) {
        return Spans{{word, colour, true}, {" · " + bytes}};
    };
    if (operation.failure) return verdict(QObject::tr("failed"), look.failure, QObject::tr("nothing moved"));
    const QString bytes = qText(bytesText(operation.kind == OperationKind::View ? 0 : operation.result->bytes()));
    switch (operation.kind) {
        case OperationKind::View: return verdict(QObject::tr("view"), look.success, QObject::tr("%1 moved").arg(bytes));
        case OperationKind::Assembly:
        case OperationKind::Lookup:
        case OperationKind::Copy: return verdict(QObject::tr("copy"), look.axis(1), QObject::tr("%1 moved").arg(bytes));
        case OperationKind::Loop:
        case OperationKind::Write:
            return verdict(QObject::tr("write"), look.axis(3), QObject::tr("%1 written").arg(bytes));
        case OperationKind::Build: {
            // A loaded tensor may be a part of its storage.
            const QString storage =
                QObject::tr("a storage of %1").arg(qText(bytesText(operation.result->node->bytes())));
            return sharersInFileOf(*operation.result) != nullptr ? verdict(QObject::tr("tied"), look.success, storage)
                                                                 : verdict(QObject::tr("new"), look.accent, storage);
        }
        default: return verdict(QObject::tr("new"), look.accent, QObject::tr("a storage of %1").arg(bytes));
    }
}

QString reasonOf(const Operation& operation) {
    if (operation.failure) return qText(operation.failure->message);
    QStringList notes;
    for (const std::string& note : operation.notes) notes << qText(note);
    if (!notes.empty()) return notes.join(u' ');
    switch (operation.kind) {
        case OperationKind::View: return QObject::tr("A view: it lies over a storage that is there already.");
        case OperationKind::Copy: return QObject::tr("A copy: its cells are put into a storage of its own.");
        case OperationKind::Loop:
        case OperationKind::Write:
            return QObject::tr("A write changes cells in place. Every view of the storage sees it.");
        case OperationKind::Build:
            if (const auto* sharers = sharersInFileOf(*operation.result)) return sharedInFileText(*sharers);
            return QObject::tr("It is built or loaded into a storage of its own.");
        default:
            const bool copies = operation.kind == OperationKind::Assembly || operation.kind == OperationKind::Lookup;
            const QString what = copies ? QObject::tr("A copy") : QObject::tr("A computed result");
            return what +
                   (operation.result->layout.isRowMajor()
                        ? QObject::tr(" has a storage of its own. This one is row-major.")
                        : QObject::tr(" has a storage of its own. This one has its axes in the order %1, "
                                      "outermost first.")
                              .arg(qText(fmt::format("{}", fmt::join(operation.result->layout.axisOrder(), ", ")))));
    }
}

std::vector<NoteSection> layoutNotes(Selection& selection, const Operand& subject, const Operand* source) {
    const Operation& operation = *selection.operation();
    // A reshape is decided by its operand's axes.
    const bool reshapes = operation.name == "reshape" || operation.name == "view" || operation.name == "flatten";
    const bool isDecidedBySource = source != nullptr && (reshapes || operation.kind == OperationKind::Copy);
    // Above the picture, the stages of a broadcast take the place of the notes.
    NoteSection notes{QObject::tr("Notes")};
    for (const std::string& note : Broadcast::of(operation) ? operation.notes : std::vector<std::string>())
        notes.say(qText(note));
    NoteSection differences{QObject::tr("In the libraries")};
    for (const std::string& difference : operation.differences) differences.say(qText(difference));
    return {numbersOf(subject), std::move(notes), std::move(differences),
            mergeNotes(isDecidedBySource ? *source : subject), sharerNotes(selection, subject.tensor)};
}

}  // namespace stridescope
