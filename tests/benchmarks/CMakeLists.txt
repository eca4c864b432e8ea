find_package(benchmark REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Qt6 REQUIRED COMPONENTS Core)

file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.cpp)
add_executable(engine_benchmark ${engine_sources})
target_link_libraries(engine_benchmark PRIVATE stridescope_engine benchmark::benchmark_main Eigen3::Eigen Qt6::Core)
target_compile_definitions(engine_benchmark PRIVATE TORCH_PEER="${CMAKE_CURRENT_SOURCE_DIR}/engine/torch_peer.py")

# Eigen chooses its instructions when it is compiled. Without this it would race the engine on SSE2.
set_source_files_properties(engine/eigen_peer.cpp PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mfma;-O3"
    SKIP_UNITY_BUILD_INCLUSION ON)

# Vectors would change the order of its loops.
set_source_files_properties(engine/loops_benchmark.cpp PROPERTIES
    COMPILE_OPTIONS -fno-tree-vectorize
    SKIP_UNITY_BUILD_INCLUSION ON)

if(STRIDESCOPE_DESKTOP)
    add_executable(window_benchmark window/window_benchmark.cpp window/start_up.cpp)
    target_link_libraries(window_benchmark PRIVATE stridescope_desktop benchmark::benchmark)
    add_executable(opening_benchmark window/opening_benchmark.cpp)
    target_link_libraries(opening_benchmark PRIVATE stridescope_desktop benchmark::benchmark)
endif()
