#include "app/desktop/launch.h"

int main(int argc, char** argv) {
    return stridescope::runDesktop(argc, argv);
}
