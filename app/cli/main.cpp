#include <CLI/CLI.hpp>

int main(int argc, char** argv) {
    CLI::App program("Evaluates, traces and explains Stridescope worksheets.", "stridescope-cli");
    program.set_version_flag("--version", "stridescope-cli " STRIDESCOPE_VERSION);
    CLI11_PARSE(program, argc, argv);
    return 0;
}
