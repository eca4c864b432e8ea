find_package(fmt 9 REQUIRED)
find_package(hwy 1.0.3 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(TBB 2021.8 REQUIRED)
find_package(tl-expected REQUIRED)

# libzip's CMake package fails unless its command-line tools are installed too.
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

# What our own programs link. Its headers are not installed, and may change; other programs use api/.
stridescope_sources(sources)
list(FILTER sources EXCLUDE REGEX "/engine/(api|io/optional)/")
add_library(stridescope_engine STATIC ${sources})
set_target_properties(stridescope_engine PROPERTIES UNITY_BUILD_MODE GROUP EXPORT_NAME internals)

target_include_directories(stridescope_engine PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(stridescope_engine PUBLIC cxx_std_20)
target_link_libraries(stridescope_engine
    PUBLIC fmt::fmt $<BUILD_INTERFACE:tl::expected> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
    PRIVATE hwy::hwy TBB::tbb PkgConfig::libzip)

stridescope_precompile(stridescope_engine
    <algorithm> <atomic> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <span> <string>
    <unordered_map> <variant> <vector> <fmt/format.h> <tl/expected.hpp>)

set(STRIDESCOPE_DISABLED_SIMD HWY_SSSE3 CACHE STRING "The Highway targets to build no kernels for, joined by +")

# Highway includes such a file once per CPU target, so it has to be a translation unit of its own.
file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS *_simd.cpp)
set_source_files_properties(${simd_sources} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON
    SKIP_PRECOMPILE_HEADERS ON
    COMPILE_DEFINITIONS HWY_DISABLED_TARGETS=${STRIDESCOPE_DISABLED_SIMD})

add_subdirectory(io/optional)
add_subdirectory(api)
