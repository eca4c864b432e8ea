#pragma once

/// How long the program takes from the start of its process until it has painted its window.
namespace stridescope::benchmarks {

void addStartUp();

/// The benchmark starts its own executable, which then is the desktop program and reports its first paints.
bool isStartUpChild();
int runStartUpChild(char** argv);

}  // namespace stridescope::benchmarks
