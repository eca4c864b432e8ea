#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "engine/core/failure.h"

namespace stridescope::cli {

enum class ExitStatus {
    Success = 0,
    /// A line failed, or the tensors differ.
    Failed = 1,
    /// Wrong usage, or an input that cannot be read.
    Unusable = 2,
};

/// A flag such as "--json", or a positional argument such as "FILE", and where its value goes.
/// Commands describe their flags this way so that only main.cpp has to compile CLI11.
struct Flag {
    std::string name;
    std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<Index>*, std::optional<double>*> target;
    std::string help;
    /// What --help calls the value.
    std::string valueName;
    bool isRequired = false;
};

struct Command {
    std::string name;
    std::string help;
    std::vector<Flag> flags;
    /// Runs the command, and owns what the flags point to. A failure is printed, and the program ends as Unusable.
    std::function<Result<ExitStatus>()> run;
};

/// Makes a command from a class that has `flags()` and `run()`.
template <typename Options>
Command commandOf(std::string name, std::string help) {
    const auto options = std::make_shared<Options>();
    return {std::move(name), std::move(help), options->flags(), [options] { return options->run(); }};
}

Command evalCommand();
Command traceCommand();
Command explainCommand();
Command cacheCommand();
Command functionsCommand();
Command codeCommand();
Command infoCommand();
Command originCommand();
Command diffCommand();

}  // namespace stridescope::cli
