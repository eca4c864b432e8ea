#include "app/desktop/launch.h"
#include "engine/execution/executor.h"

int main(int argc, char** argv) {
    stridescope::configureProcessThreads();
    return stridescope::runDesktop(argc, argv);
}
