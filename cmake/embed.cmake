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
