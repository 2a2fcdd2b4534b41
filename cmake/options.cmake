# gtc_options: what every target of ours is compiled with.
add_library(gtc_options INTERFACE)
target_include_directories(gtc_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(gtc_options INTERFACE
  -Wall -Wextra -Wconversion -Wshadow -pedantic $<$<BOOL:${GTC_WERROR}>:-Werror>)

if(GTC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# g++ 12 warns of overlapping copies inside std::string that cannot happen (GCC bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(gtc_options INTERFACE -Wno-restrict)
endif()
