set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# The program and the shared library are linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT GTC_SANITIZE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
else()
  include("${CMAKE_CURRENT_LIST_DIR}/subproject.cmake")
endif()

# gtc_options: what every target of ours is compiled with.
add_library(gtc_options INTERFACE)
target_include_directories(gtc_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(gtc_options INTERFACE
  -Wall -Wextra -Wconversion -Wshadow -pedantic $<$<BOOL:${GTC_WERROR}>:-Werror>)

if(GTC_SANITIZE)
  # Optimising instrumented code takes longer than it saves in the tests.
  # -g1 is enough for a stack trace with line numbers, and far quicker to build than -g.
  add_compile_options(-O0 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS
                      -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # Nearly every use of a pointer has these checks. Their messages would be a million relocations,
    # which take each run of gtc a tenth of a second. As traps they find the same faults, and ASan
    # prints the stack if it is given handle_sigill=1, as scripts/test does.
    add_compile_options(-fsanitize-trap=null,alignment,pointer-overflow)
  endif()
endif()

# g++ 12 warns of overlapping copies inside std::string that cannot happen (GCC bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(gtc_options INTERFACE -Wno-restrict)
endif()
# The first two are part of clang's -Wconversion, and not of g++'s. The third is raised inside
# libstdc++ 12, by std::stable_sort.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  target_compile_options(gtc_options INTERFACE
    -Wno-sign-conversion -Wno-implicit-int-float-conversion -Wno-deprecated-declarations)
endif()

# gtc_compile_by_folder(TARGET): compiles the sources of each folder as one file. Most of a file's
# time goes on the headers that they all include, so this halves a clean build. The sanitizer build
# is seldom rebuilt in part, so it joins all of a target's folders, apart from the front ends.
function(gtc_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GTC_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    if(GTC_SANITIZE AND folder MATCHES "^frontend")
      set(folder frontend)
    elseif(GTC_SANITIZE)
      set(folder all)
    endif()
    string(MAKE_C_IDENTIFIER "${target}/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
