find_package(Python3 REQUIRED COMPONENTS Interpreter)

# gtc_package_test(NAME CLASS) runs one class of test_package.py.
function(gtc_package_test name class)
  add_test(NAME package.${name}
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/test_package.py" ${class})
  set(environment
    "CMAKE=${CMAKE_COMMAND}" "CXX=${CMAKE_CXX_COMPILER}" "GTC_BUILD_DIR=${PROJECT_BINARY_DIR}"
    "GTC_CONFIG=$<CONFIG>")
  set_tests_properties(package.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS slow
    SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endfunction()

# These are about CMake, so sanitizers would learn nothing from them.
if(NOT GTC_SANITIZE)
  gtc_package_test(install Install)
  gtc_package_test(bundles Bundles)
  gtc_package_test(find_package.ninja FindPackageWithNinja)
  gtc_package_test(find_package.make FindPackageWithMake)
  gtc_package_test(bare_metal BareMetal)
  gtc_package_test(antlr_probe AntlrProbe)
  gtc_package_test(fetch_content FetchContent)
endif()

# The consumer's programs build in this project too, which shows them to clang-tidy.
add_subdirectory(consumer/programs)
add_test(NAME package.in_tree COMMAND consumer_linked)
set_tests_properties(package.in_tree PROPERTIES PASS_REGULAR_EXPRESSION "^knock\nguess\n$")
