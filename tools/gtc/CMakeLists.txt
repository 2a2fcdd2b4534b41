add_executable(gtc
  check.cpp
  compile.cpp
  draw.cpp
  export.cpp
  files.cpp
  job.cpp
  json_report.cpp
  main.cpp
  progress.cpp
)
add_executable(gtc::cli ALIAS gtc)
target_link_libraries(gtc PRIVATE gtc_backends CLI11::CLI11)
target_compile_definitions(gtc PRIVATE GTC_VERSION="${PROJECT_VERSION}")
set_target_properties(gtc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
