# What `cmake --install` installs and CPack packs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Generating monitors needs nothing linked, so the package lives under share/ and suits a consumer
# of any word size.
set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/gtc")
write_basic_package_version_file(gtc-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

# The run path lets the installed binary find libraries outside the system's directories.
set_target_properties(gtc PROPERTIES EXPORT_NAME cli INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(gtc_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS gtc EXPORT gtc-targets)
# The library is exported apart, so that gtc-config.cmake can leave it out.
install(TARGETS gtc_library EXPORT gtc-library-targets
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES api/gtc/gtc.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/gtc")
install(FILES runtime/gt/event.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/gt")
install(EXPORT gtc-targets NAMESPACE gtc:: DESTINATION "${package_dir}")
install(EXPORT gtc-library-targets NAMESPACE gtc:: DESTINATION "${package_dir}")
install(
  FILES cmake/gtc-config.cmake cmake/gtc_add_monitor.cmake
        "${PROJECT_BINARY_DIR}/gtc-config-version.cmake"
  DESTINATION "${package_dir}")
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR TGZ)
find_program(GTC_DPKG_SHLIBDEPS dpkg-shlibdeps DOC "Finds the dependencies of a Debian package")
if(GTC_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_VENDOR "The gtc authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION
  "gtc checks a protocol, and turns it into a minimal automaton, a C++ monitor\nand a diagram.")
set(CPACK_PACKAGE_FILE_NAME "gtc-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see what Graphviz opens at run time: its list of plug-ins, and a font.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "graphviz, fonts-dejavu-core")
include(CPack)
