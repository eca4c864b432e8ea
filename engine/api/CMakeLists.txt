# The library for other programs. Its headers are a promise: add to them, but change nothing.
stridescope_sources(sources)
add_library(stridescope_api STATIC ${sources})
add_library(Stridescope::engine ALIAS stridescope_api)
set_target_properties(stridescope_api PROPERTIES EXPORT_NAME engine)

file(GLOB headers CONFIGURE_DEPENDS include/stridescope/*.h)
target_sources(stridescope_api PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${headers})
target_compile_features(stridescope_api PUBLIC cxx_std_20)
target_link_libraries(stridescope_api PRIVATE stridescope_engine)
