#include "app/cli/save_flags.h"

#include <algorithm>
#include <map>

#include "app/cli/output.h"
#include "engine/io/file_formats.h"
#include "engine/io/file_tree.h"
#include "engine/session/data_survey.h"
#include "engine/session/relocation.h"
#include "engine/session/session_pack.h"
#include "engine/values/plain_values.h"

namespace stridescope::cli {
namespace {

/// The names to save in each file. Names that share a path go into one archive.
using Destinations = std::map<std::filesystem::path, std::vector<std::string>>;
/// The value of each name at the end of the worksheet. It is empty if the name's line failed.
using FinalValues = std::map<std::string, std::optional<Value>>;

/// Collects what went wrong, to be printed once every file is written.
struct SaveReport {
    ExitStatus status = ExitStatus::Success;
    std::vector<std::string> messages;

    void add(ExitStatus severity, std::string message) {
        status = std::max(status, severity);
        messages.push_back(std::move(message));
    }
    void add(const Status& written) {
        if (!written) add(ExitStatus::Unusable, written.error().message);
    }
};

Result<Destinations> destinationsOf(const std::vector<std::string>& requests) {
    Destinations destinations;
    for (const std::string& request : requests) {
        const std::size_t equals = request.find('=');
        if (equals == 0 || equals >= request.size() - 1)
            return fail(FailureKind::InvalidArgument, "--save takes NAME=PATH, not '{}'.", request);
        const std::filesystem::path path = request.substr(equals + 1);
        destinations[path.lexically_normal()].push_back(request.substr(0, equals));
    }
    return destinations;
}

Result<Tensor> tensorToSave(const std::optional<Value>& value) {
    if (!value) return fail(FailureKind::InvalidArgument, "Its line failed.");
    if (const auto* tensor = value->as<Tensor>()) return *tensor;
    const auto* number = value->as<Scalar>();
    return tensorOf(*value, number != nullptr ? std::optional(number->dtype()) : std::nullopt, 1);
}

Status claimNames(const std::vector<std::string>& names, const FinalValues& values, const std::filesystem::path& path,
                  OutputGuard& guard) {
    std::map<std::string, Tensor> tensors;
    for (const std::string& name : names) {
        const Result<Tensor> tensor = tensorToSave(values.contains(name) ? values.at(name) : std::nullopt);
        if (tensor) {
            tensors.emplace(name, *tensor);
        } else if (io::isPresent(path)) {
            // The file will be left alone.
            return {};
        }
    }
    return guard.claimTensors(path, tensors);
}

Status saveNames(const std::vector<std::string>& names, const FinalValues& values, const std::filesystem::path& path,
                 SaveReport& report) {
    RunControl control;
    std::vector<io::NamedTensor> tensors;
    for (const std::string& name : names) {
        if (!values.contains(name))
            return fail(FailureKind::UnknownName, "{} is not saved: no line binds '{}'.", path.string(), name);
        const Result<HeldTensor> held =
            tensorToSave(values.at(name)).and_then([&](const Tensor& tensor) { return hold(tensor, control); });
        if (held) {
            tensors.push_back({name, *held});
        } else {
            report.add(ExitStatus::Failed, fmt::format("{} is not saved. {}", name, held.error().message));
        }
    }
    if (tensors.empty()) return {};
    if (tensors.size() == names.size() || !io::isPresent(path)) return io::saveTensors(path, tensors, control);
    report.add(ExitStatus::Failed, fmt::format("{} is unchanged, since it would lack a member.", path.string()));
    return {};
}

Status saveSession(Session session, const Evaluation& evaluation, const std::filesystem::path& path) {
    RunControl control;
    if (path.native().ends_with(kPackExtension)) return writePack(TRY(planPack(session, control)), path, control);
    session.files = DataSurvey()
                        .of(evaluation, session.worksheet.folder, control, filesComparedIn(session))
                        .recordsAfter(session.files);
    return writeSession(session, path);
}

}  // namespace

std::vector<Flag> SaveFlags::flags() {
    return {{"--save", &tensors, fmt::format("Write a tensor as {}; may be repeated", io::savedExtensionsText()),
             "NAME=PATH"},
            {"--save-session", &sessionPath, "Write the worksheet as a session; as NAME.stridepack, with its data",
             "PATH"}};
}

Status SaveFlags::check() const {
    TRY(destinationsOf(tensors));
    return {};
}

Result<ExitStatus> SaveFlags::write(const Session& session, const Evaluation& evaluation, OutputGuard guard) const {
    const Destinations destinations = TRY(destinationsOf(tensors));
    FinalValues values;
    if (!destinations.empty()) {
        for (auto& [name, line, value] : evaluation.bindingsBefore(evaluation.lines().size()))
            values.emplace(name, std::move(value));
    }
    for (const auto& [path, names] : destinations) TRY(claimNames(names, values, path, guard));
    if (!sessionPath.empty()) TRY(guard.claimSession(sessionPath));

    SaveReport report;
    for (const auto& [path, names] : destinations) report.add(saveNames(names, values, path, report));
    if (!sessionPath.empty()) report.add(saveSession(session, evaluation, sessionPath));
    for (const std::string& message : report.messages) printMessage(message);
    return report.status;
}

}  // namespace stridescope::cli
