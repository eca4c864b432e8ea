find_package(CLI11 2.1 REQUIRED)

stridescope_sources(sources)
add_executable(stridescope-cli ${sources})
target_link_libraries(stridescope-cli PRIVATE stridescope_engine CLI11::CLI11)
target_compile_definitions(stridescope-cli PRIVATE STRIDESCOPE_VERSION="${PROJECT_VERSION}")
stridescope_precompile(stridescope-cli <fmt/format.h> <nlohmann/json.hpp> <tl/expected.hpp>)
