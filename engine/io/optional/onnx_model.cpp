#include "engine/io/optional/onnx_model.h"

#include "engine/core/limits.h"
#include "engine/io/optional/onnx_fields.h"

namespace stridescope::io::onnx {
namespace {

// The tags of onnx.proto.
namespace model_tag {
enum : std::uint32_t { Version = 1, Graph = 7, Opset = 8, Training = 20, Function = 25 };
}
namespace graph_tag {
enum : std::uint32_t { Node = 1, Initialiser = 5, SparseInitialiser = 15 };
}
namespace node_tag {
enum : std::uint32_t { Output = 2, Operator = 4, Attribute = 5, Domain = 7 };
}

class ModelWalk {
public:
    ModelWalk(Listing& listing, const RunControl& control) : listing_(listing), control_(control) {}

    Status readModel(std::string_view model) {
        constexpr std::uint32_t kNodeOfFunction = 7;
        return walk(model, [&](const Field& field) -> Status {
            if (field.isBytes(model_tag::Graph)) return readGraph(field.bytes, 0);
            // What sets up the training, and its step.
            if (field.isBytes(model_tag::Training)) return readGraphsTagged(field.bytes, 1, 2, 0);
            if (!field.isBytes(model_tag::Function)) return {};
            return walk(field.bytes, [&](const Field& part) {
                return part.isBytes(kNodeOfFunction) ? readNode(part.bytes, 0) : Status();
            });
        });
    }

private:
    /// Visits the fields of a message. Damage ends only this message; a limit or a cancel ends the whole walk.
    Status walk(std::string_view message, const std::function<Status(const Field&)>& visit) {
        TRY(control_.check());
        Status status = forEachField(message, visit);
        if (status || status.error().kind != FailureKind::FileError) return status;
        if (!listing_.damage) listing_.damage = status.error();
        return {};
    }

    Status readGraph(std::string_view graph, Index depth) {
        TRY(checkLimit("levels of subgraphs", depth, limits::kHeaderNesting));
        return walk(graph, [&](const Field& field) -> Status {
            if (field.isBytes(graph_tag::Node)) return readNode(field.bytes, depth);
            if (field.isBytes(graph_tag::Initialiser)) return add(parseTensor(field.bytes));
            if (field.isBytes(graph_tag::SparseInitialiser)) return add(parseSparseTensor(field.bytes));
            return {};
        });
    }

    Status readGraphsTagged(std::string_view message, std::uint32_t tag, std::uint32_t otherTag, Index depth) {
        return walk(message, [&](const Field& field) {
            return field.isBytes(tag) || field.isBytes(otherTag) ? readGraph(field.bytes, depth) : Status();
        });
    }

    Status readNode(std::string_view node, Index depth) {
        constexpr std::uint32_t kGraphOfAttribute = 6;
        constexpr std::uint32_t kGraphsOfAttribute = 11;
        std::string_view output;
        std::string_view operation;
        std::string_view domain;
        TRY(walk(node, [&](const Field& field) {
            if (field.isBytes(node_tag::Output)) output = field.bytes;
            if (field.isBytes(node_tag::Operator)) operation = field.bytes;
            if (field.isBytes(node_tag::Domain)) domain = field.bytes;
            return Status();
        }));
        const bool isConstant = operation == "Constant" && (domain.empty() || domain == "ai.onnx");
        return walk(node, [&](const Field& field) -> Status {
            if (!field.isBytes(node_tag::Attribute)) return {};
            if (!isConstant) return readGraphsTagged(field.bytes, kGraphOfAttribute, kGraphsOfAttribute, depth + 1);
            std::optional<StoredTensor> constant = parseConstant(field.bytes);
            if (!constant) return {};
            constant->name = output;
            return add(*std::move(constant));
        });
    }

    Status add(StoredTensor tensor) {
        TRY(control_.check());
        TRY(checkLimit("tensors", std::ssize(listing_.tensors) + 1, limits::kMembers));
        listing_.tensors.push_back(std::move(tensor));
        return {};
    }

    Listing& listing_;
    const RunControl& control_;
};

}  // namespace

Result<Listing> listTensors(std::string_view content, const RunControl& control) {
    // A model has a string under this tag, and a tensor the number of its type.
    constexpr std::uint32_t kTypeOfTensor = 2;
    constexpr std::int64_t kFirstVersionWithOpsets = 3;
    Listing listing;
    bool hasGraph = false;
    bool needsOpset = false;
    bool hasOpset = false;
    const Status outline = forEachField(content, [&](const Field& field) {
        listing.isBareTensor |= field.isNumber(kTypeOfTensor) && !hasGraph;
        hasGraph |= field.isBytes(model_tag::Graph);
        hasOpset |= field.isBytes(model_tag::Opset);
        needsOpset |= field.isNumber(model_tag::Version) && field.number >= kFirstVersionWithOpsets;
        return control.check();
    });
    TRY(control.check());
    if (listing.isBareTensor) {
        listing.tensors.push_back(parseTensor(content));
        return listing;
    }
    if (!hasGraph) {
        TRY(outline);
        return fail(
            FailureKind::FileError,
            "It holds neither an ONNX model nor a tensor. It was cut short, or is another protocol buffer, such "
            "as a graph of TensorFlow.");
    }
    if (!outline) {
        listing.damage = outline.error();
    } else if (needsOpset && !hasOpset) {
        listing.damage = {FailureKind::FileError, "No operator set follows its graph. The file may be cut short."};
    }
    TRY(ModelWalk(listing, control).readModel(content));
    if (listing.damage && listing.tensors.empty()) return Failed(*listing.damage);
    return listing;
}

}  // namespace stridescope::io::onnx
