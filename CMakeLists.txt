cmake_minimum_required(VERSION 3.25)
project(Stridescope VERSION 0.2.0 DESCRIPTION "A tensor inspector" LANGUAGES CXX)

option(STRIDESCOPE_CLI "Build stridescope-cli" ${PROJECT_IS_TOP_LEVEL})
option(STRIDESCOPE_DESKTOP "Build the window" ${PROJECT_IS_TOP_LEVEL})
option(STRIDESCOPE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(STRIDESCOPE_INSTALL "Install and package what is built" ${PROJECT_IS_TOP_LEVEL})
option(STRIDESCOPE_BENCHMARKS "Build the benchmarks" OFF)
option(STRIDESCOPE_FUZZERS "Build the fuzzers, which takes Clang" OFF)
option(STRIDESCOPE_HEADER_CHECK "Compile each header by itself" OFF)

include(cmake/Compiler.cmake)

add_subdirectory(engine)

if(STRIDESCOPE_FUZZERS)
    add_subdirectory(tests/fuzz)
endif()

# With sanitizers, optimising takes minutes for each folder, and only the engine's loops repay it.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    add_compile_options(-O0)
endif()

if(STRIDESCOPE_CLI)
    add_subdirectory(app/cli)
endif()

if(STRIDESCOPE_DESKTOP)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg DBus Network)
    find_package(QCustomPlotQt6 REQUIRED)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(cgif REQUIRED IMPORTED_TARGET cgif)
    add_subdirectory(widgets)
    add_subdirectory(app/desktop)
endif()

if(STRIDESCOPE_INSTALL)
    add_subdirectory(installer)
endif()

if(STRIDESCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if(STRIDESCOPE_BENCHMARKS)
    add_subdirectory(tests/benchmarks)
endif()

if(STRIDESCOPE_HEADER_CHECK)
    include(cmake/HeaderCheck.cmake)
endif()
