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
install(FILES api/gtc/gtc.hpp api/gtc/gtc.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/gtc")
install(FILES runtime/gt/event.hpp runtime/c/gt/event.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/gt")
install(EXPORT gtc-targets NAMESPACE gtc:: DESTINATION "${package_dir}")
install(EXPORT gtc-library-targets NAMESPACE gtc:: DESTINATION "${package_dir}")
install(
  FILES cmake/gtc-config.cmake cmake/gtc_add_monitor.cmake
        "${PROJECT_BINARY_DIR}/gtc-config-version.cmake"
  DESTINATION "${package_dir}")
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# gtc writes its own manual page and completions.
foreach(pair IN ITEMS "manual|${CMAKE_INSTALL_MANDIR}/man1/gtc.1"
    "completion bash|${CMAKE_INSTALL_DATADIR}/bash-completion/completions/gtc"
    "completion zsh|${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_gtc")
  string(REGEX MATCH "(.*)\\|(.*)/(.*)" pair "${pair}")
  set(text "${PROJECT_BINARY_DIR}/texts/${CMAKE_MATCH_3}")
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:gtc>]] ${CMAKE_MATCH_1}
    OUTPUT_FILE [[${text}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES "${text}" DESTINATION "${CMAKE_MATCH_2}")
endforeach()
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/texts")

# A file of each library whose code is inside our own binaries, for its licence.
set(compiled_in "${LLVM_DIR}/LLVMConfig.cmake" "${CLI11_CONFIG}" "${date_CONFIG}")

# The contents of the Python package, which python/build_backend.py packs.
set(wheel_only COMPONENT wheel EXCLUDE_FROM_ALL)
install(DIRECTORY python/gtc DESTINATION . ${wheel_only} PATTERN __pycache__ EXCLUDE)
install(PROGRAMS "$<TARGET_FILE:gtc_library>" DESTINATION gtc/lib RENAME libgtc.so ${wheel_only})
install(CODE "
  include([[${PROJECT_SOURCE_DIR}/cmake/bundle.cmake]])
  set(lib \"\${CMAKE_INSTALL_PREFIX}/gtc/lib\")
  gtc_run([[${CMAKE_STRIP}]] \"\${lib}/libgtc.so\")
  gtc_bundle(FOLDER \"\${lib}\" BINARIES \"\${lib}/libgtc.so\" LICENCES \"\${lib}/licences\"
    CREDITS [[${compiled_in}]])" ${wheel_only})

set(CPACK_GENERATOR TGZ)
find_program(GTC_DPKG_SHLIBDEPS dpkg-shlibdeps DOC "Finds the dependencies of a Debian package")
if(GTC_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_VENDOR "The gtc authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION
  "gtc checks a protocol, and turns it into a minimal automaton, a monitor in C or\nC++, and a diagram.")
set(CPACK_PACKAGE_FILE_NAME "gtc-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/cmake/bundle_archive.cmake")
set(CPACK_GTC_COMPILED_IN "${compiled_in}")
pkg_get_variable(graphviz_libdir libgvc libdir)
set(CPACK_GTC_GRAPHVIZ_DIR "${graphviz_libdir}/graphviz")
set(CPACK_GTC_LIBRARY "${CMAKE_INSTALL_LIBDIR}/libgtc.so.${PROJECT_VERSION}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see what Graphviz opens at run time: its list of plug-ins, and a font.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "graphviz, fonts-dejavu-core")
include(CPack)
