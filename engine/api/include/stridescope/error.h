#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace stridescope {

/// What every function of the library throws for bad input. `what()` names the cause in whole sentences.
class Error : public std::runtime_error {
public:
    /// `kind` must outlive it.
    Error(std::string_view kind, const std::string& message, int line = 0)
        : std::runtime_error(message), kind_(kind), line_(line) {}

    /// The kind of error, as the worksheet and the command line name it: "ShapeMismatch", "FileError", "Cancelled".
    std::string_view kind() const noexcept { return kind_; }
    /// The line where the failure began, counting from 1, or 0 if it is not that of a line.
    int line() const noexcept { return line_; }

private:
    std::string_view kind_;
    int line_;
};

}  // namespace stridescope
