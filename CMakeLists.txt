cmake_minimum_required(VERSION 3.22)
# LLVM's package configuration compiles C.
project(gtc VERSION 0.1.0 DESCRIPTION "A protocol compiler" LANGUAGES C CXX)

option(GTC_BUILD_TESTS "Build the tests and the sample programs" ${PROJECT_IS_TOP_LEVEL})
option(GTC_WERROR "Treat compiler warnings as errors" OFF)
option(GTC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GTC_FUZZ "With GTC_SANITIZE and clang, build tests/fuzz for libFuzzer" OFF)
option(GTC_UNITY "Compile the sources of each folder as one file" ON)

include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/antlr.cmake)
include(cmake/embed.cmake)
include(cmake/gtc_add_monitor.cmake)

add_subdirectory(grammar)
add_subdirectory(compiler)
add_subdirectory(backends)
add_subdirectory(monitor)
add_subdirectory(api)
add_subdirectory(tools/gtc)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(GTC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(samples)
  add_subdirectory(tests)
endif()
