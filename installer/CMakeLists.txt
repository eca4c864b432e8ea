# What `cmake --install` puts under a prefix, and how CPack makes Debian packages of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Fills in a file of files/, and installs it gzipped. Further arguments go to install().
function(stridescope_install_gzipped name destination)
    configure_file(files/${name} ${name} @ONLY)
    execute_process(COMMAND gzip -9nf ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.gz DESTINATION ${destination} ${ARGN})
endfunction()

# Installs the command line, the gdb command and the manual, which both packages hold.
function(stridescope_install_common package)
    set(options COMPONENT ${package} ${ARGN})
    set(docs ${CMAKE_INSTALL_DATADIR}/doc/${package})
    install(TARGETS stridescope-cli ${options})
    stridescope_install_gzipped(stridescope-cli.1 ${CMAKE_INSTALL_MANDIR}/man1 ${options})
    stridescope_install_gzipped(changelog ${docs} ${options})
    install(FILES files/copyright DESTINATION ${docs} ${options})
    # These libraries are compiled into the programs, and their licences ask for their notices to come along.
    foreach(library IN ITEMS libhdf5 libprotozero)
        install(FILES /usr/share/doc/${library}-dev/copyright RENAME copyright.${library} DESTINATION ${docs} OPTIONAL
            ${options})
    endforeach()
    install(DIRECTORY ../app/gdb DESTINATION ${CMAKE_INSTALL_DATADIR}/stridescope ${options}
        FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
    install(FILES ../app/python/stridescope_hand_over.py DESTINATION ${CMAKE_INSTALL_DATADIR}/stridescope/python ${options})
    install(DIRECTORY ../docs/ DESTINATION ${docs} ${options} PATTERN images/make EXCLUDE)
endfunction()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Stridescope)
write_basic_package_version_file(StridescopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
get_property(readers GLOBAL PROPERTY STRIDESCOPE_READERS)
install(TARGETS stridescope_api stridescope_engine ${readers} EXPORT targets COMPONENT engine FILE_SET HEADERS COMPONENT engine)
install(EXPORT targets NAMESPACE Stridescope:: FILE StridescopeTargets.cmake DESTINATION ${package_folder} COMPONENT engine)
install(FILES files/StridescopeConfig.cmake ../cmake/ReaderLibraries.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/StridescopeConfigVersion.cmake
    DESTINATION ${package_folder} COMPONENT engine)

if(NOT STRIDESCOPE_CLI)
    return()
endif()

set(CPACK_PACKAGE_CONTACT "Stridescope maintainers <maintainers@stridescope.invalid>"
    CACHE STRING "The maintainer of the packages that are built here")
string(TIMESTAMP today "%a, %d %b %Y %H:%M:%S +0000" UTC)

if(STRIDESCOPE_DESKTOP)
    set(CPACK_COMPONENTS_ALL stridescope stridescope-cli)
    stridescope_install_common(stridescope)
    stridescope_install_common(stridescope-cli EXCLUDE_FROM_ALL)

    set(icons ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable)
    install(TARGETS stridescope COMPONENT stridescope)
    stridescope_install_gzipped(stridescope.1 ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT stridescope)
    install(FILES files/stridescope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT stridescope)
    install(FILES files/stridescope.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages COMPONENT stridescope)
    install(FILES ../resources/icons/stridescope.svg DESTINATION ${icons}/apps COMPONENT stridescope)
    install(FILES files/application-x-stridescope.svg DESTINATION ${icons}/mimetypes COMPONENT stridescope)
else()
    set(CPACK_COMPONENTS_ALL stridescope-cli)
    stridescope_install_common(stridescope-cli)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "inspector for tensors and their layout in memory")

set(CPACK_DEBIAN_STRIDESCOPE_PACKAGE_NAME stridescope)
set(CPACK_DEBIAN_STRIDESCOPE_DESCRIPTION
"Build or load tensors, permute them, do arithmetic, and step through what is
read, which cache line it touches and which thread computes it. Compare two
dumps to find a NaN or a layout mistake. This package holds the window, with
its lessons, and the command line.")
# Qt loads its fonts and its plugins for X11 and Wayland at run time: no list of libraries shows them.
set(CPACK_DEBIAN_STRIDESCOPE_PACKAGE_DEPENDS "fonts-dejavu-core, qt6-qpa-plugins, qt6-wayland")
set(CPACK_DEBIAN_STRIDESCOPE_PACKAGE_PROVIDES stridescope-cli)
set(CPACK_DEBIAN_STRIDESCOPE_PACKAGE_CONFLICTS stridescope-cli)
set(CPACK_DEBIAN_STRIDESCOPE_PACKAGE_REPLACES stridescope-cli)

set(CPACK_DEBIAN_STRIDESCOPE-CLI_PACKAGE_NAME stridescope-cli)
set(CPACK_DEBIAN_STRIDESCOPE-CLI_PACKAGE_SOURCE stridescope)
set(CPACK_DEBIAN_STRIDESCOPE-CLI_DESCRIPTION
"Compute, trace and explain tensors, and compare two dumps to find a NaN or a
layout mistake. This package holds only the command line, for machines with no
display and no Qt.")
include(CPack)
