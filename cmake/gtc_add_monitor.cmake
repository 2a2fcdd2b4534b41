# The function keeps these policies whatever the caller's are; DEPFILE needs CMP0116.
cmake_policy(VERSION 3.22...3.25)

# gtc_add_monitor(<target> SPEC <path> [LANGUAGE C|CXX] [NAMESPACE <ns>] [HEADER <name.hpp>]
#                 [OPTIONS <arg>...])
#
# Compiles a spec to a header on the include path of <target> and of whatever links to it.
function(gtc_add_monitor target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SPEC;LANGUAGE;NAMESPACE;HEADER" "OPTIONS")
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES OPTIONS)
  if(NOT DEFINED arg_SPEC OR DEFINED arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "usage: gtc_add_monitor(<target> SPEC <path> [LANGUAGE C|CXX] "
                        "[NAMESPACE <ns>] [HEADER <name.hpp>] [OPTIONS <arg>...])")
  endif()
  set(extension hpp)
  set(standard cxx_std_17)
  if("${arg_LANGUAGE}" MATCHES "^C$")
    set(extension h)
    set(standard c_std_99)
    list(APPEND arg_OPTIONS --language c)
  elseif(NOT "${arg_LANGUAGE}" MATCHES "^(CXX)?$")
    message(FATAL_ERROR "gtc_add_monitor: LANGUAGE is C or CXX, and not ${arg_LANGUAGE}")
  endif()
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "gtc_add_monitor: there is no target named ${target}")
  endif()
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()

  cmake_path(ABSOLUTE_PATH arg_SPEC NORMALIZE OUTPUT_VARIABLE spec)
  if(NOT DEFINED arg_HEADER)
    cmake_path(GET spec STEM LAST_ONLY stem)
    set(arg_HEADER "${stem}.${extension}")
  endif()
  if(IS_ABSOLUTE "${arg_HEADER}" OR arg_HEADER MATCHES "(^|/)\\.\\./")
    message(FATAL_ERROR "gtc_add_monitor: HEADER is the name that #include uses, so it cannot be "
                        "absolute or contain ../")
  endif()
  if(DEFINED arg_NAMESPACE)
    list(APPEND arg_OPTIONS --namespace "${arg_NAMESPACE}")
  endif()

  # A rule is visible only in its own directory, and an interface library runs none. So each header
  # has a target of its own, on which any target can depend.
  string(SHA1 id "${arg_HEADER}")
  string(SUBSTRING ${id} 0 8 id)
  set(generator ${target}_gtc_${id})
  if(TARGET ${generator})
    message(FATAL_ERROR "gtc_add_monitor: ${target} already has a monitor in ${arg_HEADER}; "
                        "give this one another name with HEADER")
  endif()

  get_target_property(binary_dir ${target} BINARY_DIR)
  set(include_dir "${binary_dir}/gtc_monitors/${target}")
  set(header "${include_dir}/${arg_HEADER}")
  cmake_path(GET header PARENT_PATH header_dir)

  # gtc leaves the date of an unchanged header alone. Ninja takes that as a reason to recompile
  # nothing, but Make would find the header out of date for ever.
  set(touch "")
  if(NOT CMAKE_GENERATOR MATCHES "Ninja")
    set(touch COMMAND "${CMAKE_COMMAND}" -E touch "${header}")
  endif()

  add_custom_command(
    OUTPUT "${header}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${header_dir}"
    COMMAND gtc::cli compile "${spec}" -o "${header}" --depfile "${header}.d" ${arg_OPTIONS}
    ${touch}
    DEPENDS "${spec}" "$<TARGET_FILE:gtc::cli>"
    DEPFILE "${header}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Generating monitor ${arg_HEADER} for ${target}"
    VERBATIM)
  add_custom_target(${generator} DEPENDS "${header}")
  add_dependencies(${target} ${generator})

  get_target_property(type ${target} TYPE)
  set(scope PUBLIC)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE)
  endif()
  target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${include_dir}>")
  target_compile_features(${target} ${scope} ${standard})
endfunction()
