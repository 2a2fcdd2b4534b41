# ANTLR: the runtime as the target gtc_antlr_runtime, the tool as the command line gtc_antlr_command,
# and the flags that its output needs as gtc_antlr_flags.
set(gtc_antlr_pairs [[
These pairs of ANTLR tool and C++ runtime work:
  Debian 12: antlr4 4.7.2 with libantlr4-runtime-dev 4.9
  Debian 13: antlr4 4.9.2 with libantlr4-runtime-dev 4.9
  conda-forge: antlr=4.13.1 with antlr-cpp-runtime=4.13.1
Choose the tool with -DGTC_ANTLR=PROGRAM and the runtime with -DCMAKE_PREFIX_PATH=PREFIX.]])

# conda-forge's runtime has no CMake package.
find_path(GTC_ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime)
find_library(GTC_ANTLR_LIBRARY antlr4-runtime)
find_program(GTC_ANTLR NAMES antlr4 antlr DOC "The ANTLR tool")
if(NOT GTC_ANTLR_INCLUDE_DIR OR NOT GTC_ANTLR_LIBRARY OR NOT GTC_ANTLR)
  message(FATAL_ERROR "gtc needs both the ANTLR tool and its C++ runtime.\n${gtc_antlr_pairs}")
endif()
add_library(gtc_antlr_runtime UNKNOWN IMPORTED)
set_target_properties(gtc_antlr_runtime PROPERTIES IMPORTED_LOCATION "${GTC_ANTLR_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${GTC_ANTLR_INCLUDE_DIR}")

# Without -encoding, ANTLR in the C locale silently corrupts the tokens that are not ASCII.
set(gtc_antlr_command "${GTC_ANTLR}" -Dlanguage=Cpp -encoding UTF-8 -no-listener -Werror)
set(gtc_antlr_flags -fno-char8_t -w)

# Version numbers do not tell whether a tool and a runtime agree, and some pairs disagree only when
# the parser starts, so this builds a parser and runs it.
function(gtc_check_antlr)
  file(TIMESTAMP "${GTC_ANTLR}" tool_date UTC)
  file(REAL_PATH "${GTC_ANTLR_LIBRARY}" runtime)
  set(pair "${GTC_ANTLR} ${tool_date} ${runtime}")
  if(pair STREQUAL GTC_ANTLR_WORKING_PAIR)
    return()
  endif()

  message(CHECK_START "Checking that the ANTLR tool matches its runtime")
  set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/antlr_probe")
  set(binary "${PROJECT_BINARY_DIR}/antlr_probe")
  file(REMOVE_RECURSE "${binary}")
  execute_process(
    COMMAND ${gtc_antlr_command} -o "${binary}" Probe.g4
    WORKING_DIRECTORY "${source}"
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(status EQUAL 0 AND EXISTS "${binary}/ProbeParser.cpp")
    try_run(GTC_ANTLR_PROBE_STATUS GTC_ANTLR_PROBE_BUILT "${binary}/build"
      SOURCES "${source}/main.cpp" "${binary}/ProbeLexer.cpp" "${binary}/ProbeParser.cpp"
      CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${binary}"
      COMPILE_DEFINITIONS ${gtc_antlr_flags} -O0
      LINK_LIBRARIES gtc_antlr_runtime
      COMPILE_OUTPUT_VARIABLE log
      RUN_OUTPUT_VARIABLE run_log)
    if(GTC_ANTLR_PROBE_BUILT AND GTC_ANTLR_PROBE_STATUS EQUAL 0)
      set(GTC_ANTLR_WORKING_PAIR "${pair}" CACHE INTERNAL "The ANTLR pair that passed the probe")
      message(CHECK_PASS "yes")
      return()
    endif()
  endif()

  message(CHECK_FAIL "no")
  file(WRITE "${binary}/log.txt" "${status}\n${log}\n${run_log}")
  message(FATAL_ERROR "${GTC_ANTLR} makes no parser that works with the ANTLR runtime "
                      "${runtime}; see ${binary}/log.txt.\n${gtc_antlr_pairs}")
endfunction()
gtc_check_antlr()
