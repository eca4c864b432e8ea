cmake_minimum_required(VERSION 3.25)
project(Example LANGUAGES CXX)

set(STRIDESCOPE_GIT_URL "" CACHE STRING "Fetch the engine from here. If empty, an installed one is used.")
if(STRIDESCOPE_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Stridescope GIT_REPOSITORY ${STRIDESCOPE_GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(Stridescope)
else()
    find_package(Stridescope 0.1 REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE Stridescope::engine)
