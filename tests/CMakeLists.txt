find_package(Catch2 CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_library(gtc_reference STATIC reference/composed.cpp reference/semantics.cpp reference/slices.cpp
  reference/spec.cpp reference/store.cpp reference/types.cpp reference/walk.cpp)
gtc_compile_by_folder(gtc_reference)
target_link_libraries(gtc_reference PUBLIC gtc_options)

# Catch2 and RapidCheck take longer to compile than the tests, so those are compiled as one file, and
# not fully optimised. The generated headers are tested apart from our own.
set(joined_tests compiler/coherence_test.cpp compiler/reduced_checks_test.cpp
  compiler/algorithms_test.cpp compiler/lazy_test.cpp backends/child_process_test.cpp
  compiler/compile_test.cpp compiler/load_test.cpp compiler/keys_test.cpp
  monitor/judge_test.cpp monitor/log_test.cpp
  monitor/order_test.cpp monitor/service_test.cpp monitor/slices_test.cpp compiler/rows_test.cpp
  compiler/solver_test.cpp)
add_executable(unit_tests ${joined_tests} backends/api_test.cpp)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${GTC_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(${joined_tests} PROPERTIES UNITY_GROUP joined)
if(NOT GTC_SANITIZE)
  target_compile_options(gtc_reference PRIVATE -O1)
  target_compile_options(unit_tests PRIVATE -O1)
endif()
target_link_libraries(unit_tests PRIVATE gtc_backends gtc_monitor gtc_reference Catch2::Catch2WithMain rapidcheck)
gtc_add_monitor(unit_tests SPEC backends/payment.gt)
gtc_add_monitor(unit_tests SPEC backends/sale.gt)
gtc_add_monitor(unit_tests SPEC backends/sale.gt HEADER lazy_sale.hpp NAMESPACE lazy_sale
  OPTIONS --engine lazy)
gtc_add_monitor(unit_tests SPEC backends/tasks.gt OPTIONS --engine lazy
  --allow unchecked,nondeterministic,deadlock)
include(Catch)
# The sanitizers are some 25 times slower, so they leave out the tests that are about size.
if(GTC_SANITIZE)
  catch_discover_tests(unit_tests TEST_SPEC "~[large]" PROPERTIES TIMEOUT 600)
else()
  catch_discover_tests(unit_tests PROPERTIES TIMEOUT 600)
endif()

add_executable(library_tests api/collections_test.cpp api/library_test.cpp api/monitor_test.cpp)
target_compile_options(library_tests PRIVATE -O0)
target_link_libraries(library_tests PRIVATE gtc::gtc gtc_options Catch2::Catch2WithMain)
catch_discover_tests(library_tests PROPERTIES TIMEOUT 600)

add_executable(c_interface_test api/c_interface_test.c)
set_target_properties(c_interface_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_compile_options(c_interface_test PRIVATE -Wall -Wextra -Wconversion -pedantic -Werror)
target_link_libraries(c_interface_test PRIVATE gtc::gtc)
add_test(NAME c_interface COMMAND c_interface_test)

if(GTC_SANITIZE)
  target_compile_definitions(unit_tests PRIVATE GTC_SANITIZE)
  target_compile_definitions(library_tests PRIVATE GTC_SANITIZE)
endif()

add_executable(random_monitors backends/random_monitors.cpp)
target_link_libraries(random_monitors PRIVATE gtc_backends gtc_reference)

# Generated headers must compile with both. The sanitizers' runtime is that of the build's compiler.
if(GTC_SANITIZE)
  set(compilers "${CMAKE_CXX_COMPILER}")
  list(JOIN gtc_sanitizer_flags " " sanitize)
else()
  find_program(GTC_GXX g++ REQUIRED)
  find_program(GTC_CLANGXX NAMES clang++-19 clang++ REQUIRED)
  set(compilers "${GTC_GXX}:${GTC_CLANGXX}")
endif()

# Each Python module is one test, labelled with its folder.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py tool/*/test_*.py)
if(GTC_SANITIZE)
  # These are about the pages' scripts, and need a browser or Node.js.
  list(FILTER scripts EXCLUDE REGEX "/test_page(s|_values).py$")
endif()
if(NOT GTC_NATS)
  list(FILTER scripts EXCLUDE REGEX "/tool/broker/[^/]*$")
endif()
set(tool "${CMAKE_CURRENT_SOURCE_DIR}/tool")
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM module)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET folder FILENAME label)
  add_test(NAME ${module} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY "${folder}")
  set_property(TEST ${module} PROPERTY LABELS ${label})
  set_property(TEST ${module} PROPERTY SKIP_REGULAR_EXPRESSION "Ran 0 tests.*OK \\(skipped")
  set_property(TEST ${module} PROPERTY ENVIRONMENT "PYTHONPATH=${tool}:${tool}/compiler"
    "GTC=$<TARGET_FILE:gtc>" "RANDOM_MONITORS=$<TARGET_FILE:random_monitors>"
    "COMPILERS=${compilers}" "SANITIZE=${sanitize}" "SKIP_LARGE=$<$<BOOL:${GTC_SANITIZE}>:1>")
endforeach()

# `scripts/test --quick` leaves these out. ctest starts the costliest tests first, so that none of
# them runs alone at the end.
foreach(module IN ITEMS test_headers test_pages test_broker_faults test_broker_owners
    test_data_random test_verify_random test_checkpoint_random test_input)
  if(TEST ${module})
    set_property(TEST ${module} APPEND PROPERTY LABELS slow)
    set_property(TEST ${module} PROPERTY COST 100)
  endif()
endforeach()

if(NOT GTC_SANITIZE)
  add_subdirectory(docs)
  add_subdirectory(threads)
endif()
add_subdirectory(fuzz)
add_subdirectory(package)
