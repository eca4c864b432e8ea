# Defines Stridescope::engine. It is a static library, so the program links what the engine does.
include(CMakeFindDependencyMacro)
find_dependency(fmt 9)
find_dependency(hwy 1.0.3)
find_dependency(TBB 2021.8)
find_dependency(PkgConfig)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

include(${CMAKE_CURRENT_LIST_DIR}/StridescopeTargets.cmake)
