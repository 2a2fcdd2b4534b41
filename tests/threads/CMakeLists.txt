# Runs the tests of `--jobs` under ThreadSanitizer. That cannot be combined with AddressSanitizer,
# and a third build of everything would take minutes. So only the folders that run on several
# threads are compiled again. They are linked ahead of the libraries, which supply the rest.
include(CheckCXXSourceRuns)
set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
check_cxx_source_runs("int main() {}" GTC_CAN_SANITIZE_THREADS)
if(NOT GTC_CAN_SANITIZE_THREADS)
  message(WARNING "Programs with ThreadSanitizer do not run here, so `threads.jobs` is left out.")
  return()
endif()

add_executable(gtc_thread_sanitized)
set_target_properties(gtc_thread_sanitized PROPERTIES UNITY_BUILD ${GTC_UNITY} UNITY_BUILD_MODE GROUP
  EXPORT_COMPILE_COMMANDS OFF)

function(add_folders_of library folders)
  get_target_property(sources ${library} SOURCES)
  get_target_property(directory ${library} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "^(${folders})/")
  list(TRANSFORM sources PREPEND "${directory}/")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${library})
  target_sources(gtc_thread_sanitized PRIVATE ${sources})
  target_link_libraries(gtc_thread_sanitized PRIVATE "$<TARGET_PROPERTY:${library},LINK_LIBRARIES>")
endfunction()
add_folders_of(gtc_compiler "support|model|automata|branches")
add_folders_of(gtc_monitor "log|engine|loop|conversations")

target_compile_options(gtc_thread_sanitized PRIVATE -O0 -g1 -fsanitize=thread)
target_link_options(gtc_thread_sanitized PRIVATE -fsanitize=thread)
target_link_libraries(gtc_thread_sanitized PRIVATE gtc_command_line gtc_no_broker)

add_test(NAME threads.jobs COMMAND Python3::Interpreter -B -m unittest test_jobs
         WORKING_DIRECTORY "${tool}/monitor")
set(environment "PYTHONPATH=${tool}" "GTC=$<TARGET_FILE:gtc_thread_sanitized>"
  "SANITIZE=-fsanitize=thread" "TSAN_OPTIONS=halt_on_error=1:exitcode=99")
set_tests_properties(threads.jobs PROPERTIES ENVIRONMENT "${environment}" LABELS slow COST 100)
