# A user's project. Its old policies and its old C++ standard must not matter to gtc.
cmake_minimum_required(VERSION 3.16)
project(consumer CXX)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-fno-exceptions -fno-rtti)

if(GTC_URL)
  include(FetchContent)
  FetchContent_Declare(gtc GIT_REPOSITORY "${GTC_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(gtc)
else()
  find_package(gtc 0.1 REQUIRED)
endif()

add_subdirectory(programs)
install(TARGETS consumer_direct)
