#include <CLI/CLI.hpp>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/core/out_of_memory.h"
#include "engine/core/text.h"
#include "engine/execution/executor.h"

namespace stridescope::cli {
namespace {

/// Strips the zeros from "010", which CLI11 would read as octal.
std::string withoutLeadingZeros(std::string number) {
    const std::size_t first = std::min(number.find_first_not_of(" +-"), number.size());
    while (number[first] == '0' && isAsciiDigit(number[first + 1])) number.erase(first, 1);
    return number;
}

CLI::Option* addFlag(CLI::App& parser, const Flag& flag) {
    return std::visit(
        [&]<typename T>(T* target) {
            if constexpr (std::is_same_v<T, bool>) {
                return parser.add_flag(flag.name, *target, flag.help);
            } else {
                CLI::Option* option = parser.add_option(flag.name, *target, flag.help);
                if (std::is_same_v<T, std::optional<Index>>) option->transform(withoutLeadingZeros);
                return option->type_name(flag.valueName)->allow_extra_args(false);
            }
        },
        flag.target);
}

ExitStatus runProgram(int argc, char** argv) {
    const std::vector<Command> commands{
        evalCommand(), traceCommand(),  explainCommand(),   cacheCommand(), codeCommand(),
        infoCommand(), originCommand(), functionsCommand(), diffCommand(),
    };
    CLI::App program("Computes, traces and explains tensors, with no display.", "stridescope-cli");
    program.set_version_flag("--version", "stridescope-cli " STRIDESCOPE_VERSION);
    program.footer(
        "Exit status: 0 all is well; 1 a line failed, or the tensors differ; 2 wrong usage, or a file cannot be read "
        "or written.");
    program.require_subcommand(0, 1);
    for (const Command& command : commands) {
        CLI::App& parser = *program.add_subcommand(command.name, command.help);
        for (const Flag& flag : command.flags) addFlag(parser, flag)->required(flag.isRequired);
    }
    try {
        program.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? ExitStatus::Success : ExitStatus::Unusable;
    }

    for (const Command& command : commands) {
        if (!program.got_subcommand(command.name)) continue;
        const Result<ExitStatus> status = command.run();
        if (!status) printMessage(status.error().message);
        return status.value_or(ExitStatus::Unusable);
    }
    fmt::print(stderr, "{}", program.help());
    return ExitStatus::Unusable;
}

/// Reports an exception that nothing could catch, as when memory runs out in a library's destructor or thread.
[[noreturn]] void exitOnUncaughtException() {
    if (!std::current_exception()) std::abort();
    try {
        throw;
    } catch (const std::bad_alloc&) {
        std::fputs("stridescope-cli: The system has no more memory to give.\n", stderr);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "stridescope-cli: %s\n", error.what());
    }
    std::_Exit(static_cast<int>(ExitStatus::Unusable));
}

}  // namespace
}  // namespace stridescope::cli

int main(int argc, char** argv) {
    using namespace stridescope::cli;
    std::set_terminate(exitOnUncaughtException);
    try {
        stridescope::configureProcessThreads();
        const ExitStatus status = runProgram(argc, argv);
        if (std::fflush(stdout) == 0) return static_cast<int>(status);
        printMessage("The output could not be written.");
    } catch (const std::bad_alloc&) {
        printMessage(stridescope::outOfMemory().value().message);
    } catch (const std::exception& error) {
        printMessage(error.what());
    }
    return static_cast<int>(ExitStatus::Unusable);
}
