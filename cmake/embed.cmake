# gtc_embed(TARGET NAME FILE...) defines gtc::embedded::NAME in TARGET as the text of the files,
# with a blank line between them.
function(gtc_embed target name)
  set(text "")
  foreach(path IN LISTS ARGN)
    file(READ "${path}" contents)
    if(NOT text STREQUAL "")
      string(APPEND text "\n")
    endif()
    string(APPEND text "${contents}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <string_view>

namespace gtc::embedded {
extern const std::string_view @name@;
const std::string_view @name@ = R"embedded(@text@)embedded";
}
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()

# gtc_embed_folder(TARGET NAME FOLDER FILE...) defines gtc::embedded::NAME in TARGET as pairs of a
# file's path within the folder and its text.
function(gtc_embed_folder target name folder)
  set(pairs "")
  foreach(path IN LISTS ARGN)
    file(READ "${folder}/${path}" contents)
    string(APPEND pairs "{\"${path}\", R\"embedded(${contents})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${path}")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <span>
#include <string_view>
#include <utility>

namespace gtc::embedded {
using File = std::pair<std::string_view, std::string_view>;
constexpr File @name@_files[] = {
@pairs@};
extern const std::span<const File> @name@;
const std::span<const File> @name@ = @name@_files;
}
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()
