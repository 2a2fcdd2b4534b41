# Inside another project, as with FetchContent, gtc is a build tool. CMake hands a directory the
# settings of its parent, but those are meant for the parent's code: -fno-exceptions would stop gtc
# from compiling, and -ffast-math would change its verdicts. This file clears them. Its effect ends
# with gtc's directory, so the parent keeps them all.
set(GTC_CXX_FLAGS "-O3 -DNDEBUG" CACHE STRING "The compiler flags of gtc inside another project")

# The variables are set and not unset, since unsetting one uncovers the cache entry of its name.
foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES ITEMS Debug)
  # Debug is what CMake's own trial builds use.
  string(TOUPPER "${configuration}" configuration)
  foreach(suffix IN ITEMS "" "_${configuration}")
    foreach(tool IN ITEMS C CXX EXE_LINKER SHARED_LINKER STATIC_LINKER)
      set(CMAKE_${tool}_FLAGS${suffix} "")
    endforeach()
    set(CMAKE_CXX_LINK_FLAGS${suffix} "")
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION${suffix} OFF)
    set_property(DIRECTORY PROPERTY COMPILE_DEFINITIONS${suffix})
  endforeach()
endforeach()
set(CMAKE_CXX_FLAGS "${GTC_CXX_FLAGS}")

foreach(list IN ITEMS STANDARD_INCLUDE_DIRECTORIES STANDARD_LINK_DIRECTORIES STANDARD_LIBRARIES
    CLANG_TIDY CPPCHECK CPPLINT INCLUDE_WHAT_YOU_USE)
  set(CMAKE_CXX_${list} "")
endforeach()
foreach(switch IN ITEMS AUTOMOC AUTORCC AUTOUIC COMPILE_WARNING_AS_ERROR CXX_SCAN_FOR_MODULES
    INCLUDE_CURRENT_DIR LINK_LIBRARIES_ONLY_TARGETS LINK_SEARCH_END_STATIC LINK_SEARCH_START_STATIC
    LINK_WARNING_AS_ERROR LINK_WHAT_YOU_USE UNITY_BUILD)
  set(CMAKE_${switch} OFF)
endforeach()
foreach(property IN ITEMS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_DIRECTORIES LINK_LIBRARIES
    LINK_OPTIONS)
  set_property(DIRECTORY PROPERTY ${property} "")
endforeach()

# add_definitions also takes flags that define nothing, and CMake has no way to list or to clear
# those. These options come later on the command line, and undo the ones that would do harm.
add_compile_options(-std=c++20 -fexceptions -frtti -fno-fast-math -fno-sanitize=all
                    $<$<NOT:$<BOOL:${GTC_WERROR}>>:-w>)
