# Makes installed programs independent of the system's libraries. A script or an installation
# includes this file, and needs patchelf.
cmake_policy(VERSION 3.22)

# Every Linux has these, and a process must not have two copies of them.
set(gtc_system_libraries "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so")

function(gtc_run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Copies the licence of the Debian package that has each file.
function(gtc_copy_licences folder)
  find_program(dpkg_query dpkg-query)
  if(NOT dpkg_query)
    message(WARNING "Add the licences of the bundled files to ${folder} before you pass it on")
    return()
  endif()
  file(MAKE_DIRECTORY "${folder}")
  foreach(path IN LISTS ARGN)
    file(REAL_PATH "${path}" path)
    # Debian 12 lists some files of /usr/lib under /lib.
    string(REGEX REPLACE "^/usr/" "*/" pattern "${path}")
    execute_process(COMMAND "${dpkg_query}" --search "${pattern}" OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX REPLACE "[:,].*" "" package "${owner}")
    if(EXISTS "/usr/share/doc/${package}/copyright")
      file(COPY_FILE "/usr/share/doc/${package}/copyright" "${folder}/${package}")
    else()
      message(WARNING "Add the licence of ${path} to ${folder} before you pass it on")
    endif()
  endforeach()
endfunction()

# gtc_bundle(FOLDER dir BINARIES file... LICENCES dir CREDITS file... [SEARCH dir...])
#
# Copies the shared libraries that the BINARIES need into FOLDER, and has all of them look there.
# Each copy gets a new name, so that it cannot be confused with another version of that library in
# the same process. LICENCES gets their licences, and those of the CREDITS.
function(gtc_bundle)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "FOLDER;LICENCES" "BINARIES;CREDITS;SEARCH")
  find_program(patchelf patchelf REQUIRED)
  file(GET_RUNTIME_DEPENDENCIES MODULES ${arg_BINARIES} RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES ${gtc_system_libraries} DIRECTORIES ${arg_SEARCH})
  file(MAKE_DIRECTORY "${arg_FOLDER}")
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    string(REGEX REPLACE "^lib" "libgtc-" new_name "${name}")
    file(COPY_FILE "${library}" "${arg_FOLDER}/${new_name}")
    gtc_run("${patchelf}" --set-soname "${new_name}" "${arg_FOLDER}/${new_name}")
    list(APPEND arg_BINARIES "${arg_FOLDER}/${new_name}")
    list(APPEND renamings --replace-needed "${name}" "${new_name}")
  endforeach()
  foreach(binary IN LISTS arg_BINARIES)
    cmake_path(GET binary PARENT_PATH home)
    file(RELATIVE_PATH way "${home}" "${arg_FOLDER}")
    gtc_run("${patchelf}" ${renamings} "${binary}")
    gtc_run("${patchelf}" --set-rpath "$ORIGIN/${way}" "${binary}")
  endforeach()
  gtc_copy_licences("${arg_LICENCES}" ${libraries} ${arg_CREDITS})
endfunction()
