# An object library, so that the tests can link it a second time with gtc_no_broker.
add_library(gtc_command_line OBJECT
  check.cpp
  command_texts.cpp
  compare.cpp
  compile.cpp
  config.cpp
  console.cpp
  contract.cpp
  doc.cpp
  draw.cpp
  export.cpp
  job.cpp
  job_output.cpp
  learn.cpp
  monitor.cpp
  out_of_memory.cpp
  project.cpp
  proxy.cpp
  simulate.cpp
  test.cpp
)
gtc_compile_by_folder(gtc_command_line)
# main.cpp is compiled on its own, since CLI11 takes as long as all the rest.
target_sources(gtc_command_line PRIVATE main.cpp)
if(GTC_SANITIZE)
  # Unoptimised, CLI11 takes a quarter of each short run, and the tests make thousands.
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()
target_link_libraries(gtc_command_line PUBLIC gtc_backends gtc_monitor
  PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)
target_compile_definitions(gtc_command_line PRIVATE GTC_VERSION="${PROJECT_VERSION}")

add_executable(gtc)
add_executable(gtc::cli ALIAS gtc)
target_link_libraries(gtc PRIVATE gtc_command_line $<IF:$<BOOL:${GTC_NATS}>,gtc_broker,gtc_no_broker>)
set_target_properties(gtc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
