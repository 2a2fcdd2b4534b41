# A user's project for a microcontroller, with each kind of header from each engine and in C.
# There, std::size_t has 32 bits and std::uint32_t is not `unsigned`, which no desktop compiler shows.
cmake_minimum_required(VERSION 3.22)
project(firmware C CXX)
find_package(gtc 0.1 REQUIRED)

add_library(firmware STATIC)
target_compile_options(firmware PRIVATE -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror)

set(includes "")
set(instances "")
foreach(kind IN ITEMS plain timed data timed_data)
  foreach(engine IN ITEMS table lazy)
    set(name ${kind}_${engine})
    gtc_add_monitor(firmware SPEC ${kind}.gt NAMESPACE ${name} HEADER ${name}.hpp
      OPTIONS --engine ${engine})
    string(APPEND includes "#include \"${name}.hpp\"\n")
    string(APPEND instances "template bool use(${name}::Monitor&);\n")
  endforeach()
  gtc_add_monitor(firmware SPEC ${kind}.gt NAMESPACE ${kind}_c LANGUAGE C)
endforeach()
configure_file(firmware.cpp.in firmware.cpp @ONLY)
set_target_properties(firmware PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_sources(firmware PRIVATE firmware.c "${CMAKE_CURRENT_BINARY_DIR}/firmware.cpp")
