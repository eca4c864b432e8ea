// Finds the layout mistake between two arrays, and fixes it. Before that, it lists any files that are named.
#include <stridescope/compute.h>
#include <stridescope/difference.h>

#include <array>
#include <iostream>

int main(int count, char** words) try {
    for (const char* path : std::span(words, count).subspan(1)) {
        for (const auto& [name, array] : stridescope::loadArrays(path))
            std::cout << name << ' ' << array.dtype() << '\n';
    }

    const std::array<float, 9> cells{3, 1, 4, 15, 9, 2, 6, 5, 35};
    const stridescope::Array weight("float32", {3, 3}, std::as_bytes(std::span(cells)));
    const stridescope::Array ported = stridescope::compute("p = w.T.contiguous()", {{"w", weight}}).at("p");

    const stridescope::ArrayDifference found = stridescope::differenceOf(weight, ported);
    std::cout << found.finding << "\nFix: " << found.fixes.at(0) << '\n';
    const stridescope::Array fixed = stridescope::compute("m = " + found.fixes.at(0), {{"b", ported}}).at("m");
    return fixed.bytes() == weight.bytes() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
