# Each program prints what its two monitors expect first, and gets them in a way of its own.

add_executable(consumer_direct main.cpp)
gtc_add_monitor(consumer_direct SPEC specs/door.gt)
gtc_add_monitor(consumer_direct SPEC specs/guess.gt
  NAMESPACE acme::game HEADER acme/game.hpp OPTIONS --allow nondeterministic)

add_library(consumer_static STATIC library.cpp)
add_library(consumer_interface INTERFACE)
add_library(consumer::interface ALIAS consumer_interface)
add_executable(consumer_linked main.cpp)
target_link_libraries(consumer_linked PRIVATE consumer_static consumer::interface)
add_subdirectory(late)
