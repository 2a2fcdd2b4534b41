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
  # The tests compile generated headers with these too.
  set(gtc_sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # Nearly every use of a pointer has these checks. Their messages would be a million relocations,
    # which take each run of gtc a tenth of a second. As traps they find the same faults, and ASan
    # prints the stack if it is given handle_sigill=1, as scripts/test does.
    list(APPEND gtc_sanitizer_flags -fsanitize-trap=null,alignment,pointer-overflow)
  endif()
  # Optimising instrumented code takes longer than it saves in the tests, except for the few files
  # that are given -O1.
  # -g1 is enough for a stack trace with line numbers, and far quicker to build than -g.
  add_compile_options(-O0 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS ${gtc_sanitizer_flags})
  add_link_options(-fsanitize=address,undefined)
  # A program at a fixed address starts without applying its hundred thousand relocations.
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_link_options("$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>")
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

# gtc_unity_group(TARGET/FOLDER RESULT): names the file that the folder's sources are joined into.
# In a release, each folder with inner loops has its own, so that no other sways its inlining.
function(gtc_unity_group group result)
  if(GTC_SANITIZE)
    # This build is seldom rebuilt in part, so its groups are large.
    if(group MATCHES "^gtc_compiler/(support|automata|branches|nets|reduction)$" OR
       group MATCHES "^gtc_monitor/(log|log/json|engine|loop|conversations)$")
      set(group optimised)
    elseif(group MATCHES "^gtc_compiler/frontend")
      set(group frontend)
    else()
      set(group all)
    endif()
  elseif(group MATCHES "^gtc_backends/c$")
    set(group c)
  elseif(group MATCHES "^gtc_backends/")
    set(group all)
  elseif(group MATCHES "^gtc_compiler/frontend(/bspl|/pnml|/scribble)?$")
    set(group notations)
  elseif(group MATCHES "^gtc_compiler/(printer|structure)$")
    set(group printing)
  elseif(group MATCHES "^gtc_compiler/(bspl|data|solver)$")
    set(group solving)
  elseif(group MATCHES "^gtc_compiler/(compare|dfa)$")
    set(group comparing)
  elseif(group MATCHES "^gtc_compiler/instance")
    set(group instance)
  elseif(group MATCHES "^gtc_compiler/(driver|pictures)$")
    set(group driving)
  elseif(group MATCHES "^gtc_monitor/(checkpoint|service|simulate|proxy)$")
    set(group sessions)
  endif()
  string(MAKE_C_IDENTIFIER "${group}" group)
  set(${result} ${group} PARENT_SCOPE)
endfunction()

# gtc_compile_by_folder(TARGET): compiles the sources of each folder, or of a few, as one file. Most
# of a file's time goes on the headers that they all include, so this halves a clean build.
function(gtc_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GTC_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    gtc_unity_group("${target}/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  # The sanitized tests spend most of their time in this group, which -O1 makes several times
  # faster. The option goes on CMake's joined file, since a source with options is left out of it.
  set_source_files_properties(
    "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_optimised_cxx.cxx"
    PROPERTIES COMPILE_OPTIONS -O1)
endfunction()
