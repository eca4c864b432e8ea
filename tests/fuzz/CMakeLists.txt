add_library(fuzz_support STATIC checks.cpp scratch_folder.cpp)
target_link_libraries(fuzz_support PUBLIC stridescope_engine)

foreach(parser IN ITEMS checkpoint gguf npy onnx pattern safetensors session text worksheet)
    add_executable(${parser}_fuzzer ${parser}_fuzzer.cpp)
    target_link_libraries(${parser}_fuzzer PRIVATE fuzz_support)
    target_link_options(${parser}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()

target_sources(worksheet_fuzzer PRIVATE worksheet_mutator.cpp)
