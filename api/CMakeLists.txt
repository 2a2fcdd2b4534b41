# Shared, so that a program links to this alone, and sees none of the libraries inside it.
add_library(gtc_library SHARED c_interface.cpp enactments.cpp explanation.cpp monitor.cpp
  shared_program.cpp spec.cpp)
add_library(gtc::gtc ALIAS gtc_library)
gtc_compile_by_folder(gtc_library)
target_link_libraries(gtc_library PRIVATE gtc_monitor)
target_link_options(gtc_library PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>")
target_compile_features(gtc_library INTERFACE cxx_std_17)
target_include_directories(gtc_library PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>" "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/c>")
target_compile_definitions(gtc_library PRIVATE GTC_VERSION="${PROJECT_VERSION}")
set_target_properties(gtc_library PROPERTIES OUTPUT_NAME gtc EXPORT_NAME gtc
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(gtc_library PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
