# CPack runs this before it packs. It adds to the archive all that gtc needs but for the C and C++
# runtimes: the shared libraries, Graphviz's plug-ins and a font.
if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/bundle.cmake")

set(prefix "${CPACK_TEMPORARY_DIRECTORY}")
# backends/graphviz.cpp looks for this folder.
set(plug_in_folder "${prefix}/lib/gtc/graphviz")
file(MAKE_DIRECTORY "${plug_in_folder}")
foreach(name IN ITEMS core dot_layout pango)
  file(GLOB plug_in "${CPACK_GTC_GRAPHVIZ_DIR}/libgvplugin_${name}.so.?")
  cmake_path(GET plug_in FILENAME file_name)
  file(COPY_FILE "${plug_in}" "${plug_in_folder}/${file_name}")
  list(APPEND plug_ins "${plug_in}")
  list(APPEND copies "${plug_in_folder}/${file_name}")
endforeach()
gtc_run("${CMAKE_COMMAND}" -E env "GVBINDIR=${plug_in_folder}" dot -c)

execute_process(COMMAND fc-match --format "%{file}" "DejaVu Sans" OUTPUT_VARIABLE font
  COMMAND_ERROR_IS_FATAL ANY)
file(COPY "${font}" DESTINATION "${plug_in_folder}/fonts")
file(WRITE "${plug_in_folder}/fonts.conf" [[
<?xml version="1.0"?>
<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
]])

# conda-forge's plug-ins find their libraries by a relative path, which is wrong for a copy.
cmake_path(GET CPACK_GTC_GRAPHVIZ_DIR PARENT_PATH graphviz_libraries)
gtc_bundle(FOLDER "${prefix}/lib/gtc" LICENCES "${prefix}/share/doc/gtc/licences"
  BINARIES "${prefix}/bin/gtc" "${prefix}/${CPACK_GTC_LIBRARY}" ${copies}
  CREDITS ${plug_ins} "${font}" ${CPACK_GTC_COMPILED_IN} SEARCH "${graphviz_libraries}")
