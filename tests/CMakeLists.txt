find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

# Without the two folders that Qt Test would define for QFINDTESTDATA, ccache serves every checkout.
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)

add_library(test_support STATIC support/command_line.cpp support/dice.cpp support/files.cpp support/random_nests.cpp support/sheet.cpp support/suite.cpp)
target_link_libraries(test_support PUBLIC stridescope_engine Qt6::Test)

# Preloaded into the programs, to make their saves fail.
add_library(fault_shim MODULE support/fault_shim.cpp)
target_compile_options(fault_shim PRIVATE -fno-sanitize=all)

file(COPY format-1 format-2 release-0.1 release-0.2 DESTINATION .)
configure_file(lesson-answers.json . COPYONLY)

# Builds one program from the suites of some folders. CTest runs each suite (a *_test.cpp file) on its own.
function(stridescope_test_program name)
    list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    add_executable(${name} ${sources})
    set_target_properties(${name} PROPERTIES
        AUTOMOC ON AUTOGEN_TARGET_DEPENDS "${sources}" RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name} PRIVATE test_support)
    target_compile_options(${name} PRIVATE -O0)

    list(FILTER sources INCLUDE REGEX _test\\.cpp$)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM suite)
        add_test(NAME ${suite} COMMAND ${name} ${suite})
        set_tests_properties(${suite} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen LABELS ${name})
    endforeach()
endfunction()

stridescope_test_program(engine_tests engine cli)
target_sources(engine_tests PRIVATE support/headless_main.cpp)
target_link_libraries(engine_tests PRIVATE Stridescope::engine)
add_dependencies(engine_tests stridescope-cli fault_shim)
configure_file(../docs/functions.md functions.md COPYONLY)
stridescope_precompile(engine_tests <QTest> <filesystem> <random> <fmt/format.h> <tl/expected.hpp>)

add_executable(example ../docs/example/main.cpp)
set_target_properties(example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example PRIVATE Stridescope::engine)
add_test(NAME example COMMAND example)

file(GLOB python_suites CONFIGURE_DEPENDS reference/test_*.py)
foreach(source IN LISTS python_suites)
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE ^test reference suite ${stem})
    add_test(NAME ${suite}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/reference/run --cli=$<TARGET_FILE:stridescope-cli> ${stem}.py)
    set_tests_properties(${suite} PROPERTIES LABELS reference SKIP_RETURN_CODE 77)
endforeach()

# test_gdb.py compiles this program itself. The target puts it before clang-tidy.
find_package(Eigen3 QUIET)
find_path(OPENCV_HEADERS opencv2/core.hpp PATH_SUFFIXES opencv4)
if(Eigen3_FOUND AND OPENCV_HEADERS)
    add_library(debugged OBJECT EXCLUDE_FROM_ALL reference/debugged.cpp)
    target_include_directories(debugged SYSTEM PRIVATE ${OPENCV_HEADERS})
    target_link_libraries(debugged PRIVATE Eigen3::Eigen)
endif()

if(STRIDESCOPE_DESKTOP)
    stridescope_test_program(window_tests widgets desktop)
    target_link_libraries(window_tests PRIVATE stridescope_desktop)
    add_dependencies(window_tests stridescope stridescope-cli)
    stridescope_precompile(window_tests
        <QtWidgets> <QTest> <QSignalSpy> <qcustomplot.h> <filesystem> <span> <fmt/format.h> <tl/expected.hpp>)
endif()
