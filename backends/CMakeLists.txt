add_library(gtc_backends STATIC
  aut.cpp
  bspl.cpp
  chart.cpp
  child_process.cpp
  depfile.cpp
  file_format.cpp
  graphviz.cpp
  json.cpp
  promela.cpp
  cpp/array_writer.cpp
  cpp/form.cpp
  cpp/header.cpp
  cpp/lazy_tables.cpp
  cpp/literals.cpp
  cpp/names.cpp
  cpp/skeleton.cpp
  cpp/state_migration.cpp
  cpp/symbols.cpp
  cpp/tables.cpp
  cpp/timer_tables.cpp
  cpp/data/data_code.cpp
  cpp/data/data_table.cpp
  cpp/data/header_data.cpp
  cpp/data/message_structs.cpp
  html/explorer.cpp
  html/page.cpp
  reports/check.cpp
  reports/compare.cpp
  reports/contract.cpp
  reports/doc.cpp
  reports/project.cpp
)
gtc_compile_by_folder(gtc_backends)
target_link_libraries(gtc_backends PUBLIC gtc_compiler PRIVATE PkgConfig::Graphviz)

set(runtime "${PROJECT_SOURCE_DIR}/runtime/gt")
gtc_embed(gtc_backends table_runtime
  "${runtime}/event.hpp" "${runtime}/invariant.hpp" "${runtime}/classify.hpp"
  "${runtime}/table.hpp" "${runtime}/saved.hpp")
gtc_embed(gtc_backends lazy_runtime
  "${runtime}/event.hpp" "${runtime}/invariant.hpp" "${runtime}/classify.hpp"
  "${runtime}/action.hpp" "${runtime}/lazy_tables.hpp" "${runtime}/process.hpp"
  "${runtime}/stepper.hpp" "${runtime}/lazy.hpp" "${runtime}/lazy_saved.hpp")
gtc_embed(gtc_backends stride_runtime "${runtime}/strides.hpp")
gtc_embed(gtc_backends lane_runtime "${runtime}/lanes.hpp")
gtc_embed(gtc_backends string_runtime "${runtime}/string.hpp")
gtc_embed(gtc_backends table_data_runtime
  "${runtime}/action.hpp" "${runtime}/data.hpp" "${runtime}/table_data.hpp")
gtc_embed(gtc_backends lazy_data_runtime "${runtime}/data.hpp" "${runtime}/lazy_data.hpp")
gtc_embed(gtc_backends timer_runtime "${runtime}/timers.hpp" "${runtime}/time.hpp")
foreach(form IN ITEMS monitor table_engine lazy_engine untimed timed timed_api
    timer_conditions data_api data_definitions data_program table_data table_data_engine lazy_data
    lazy_vars skeleton)
  gtc_embed(gtc_backends ${form} cpp/templates/${form}.hpp.in)
endforeach()
gtc_embed(gtc_backends reserved_names cpp/templates/reserved_names.txt)
gtc_embed(gtc_backends global_names cpp/templates/global_names.txt)

set(pages "${CMAKE_CURRENT_SOURCE_DIR}/html/pages")
file(GLOB page_files CONFIGURE_DEPENDS RELATIVE "${pages}" "${pages}/*.html" "${pages}/*.css"
  "${pages}/*.js")
gtc_embed_folder(gtc_backends pages "${pages}" ${page_files})
