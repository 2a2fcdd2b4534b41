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
