add_library(gtc_backends STATIC
  aut.cpp
  bspl.cpp
  chart.cpp
  child_process.cpp
  depfile.cpp
  file_format.cpp
  graphviz.cpp
  json.cpp
  json_monitor.cpp
  promela.cpp
  sequence_diagram.cpp
  c/actions.cpp
  c/classifier.cpp
  c/collections.cpp
  c/expressions.cpp
  c/header.cpp
  c/messages.cpp
  c/source.cpp
  c/timers.cpp
  c/variables.cpp
  cpp/array_writer.cpp
  cpp/classifier.cpp
  cpp/dynamic_timers.cpp
  cpp/header.cpp
  cpp/lazy_tables.cpp
  cpp/literals.cpp
  cpp/names.cpp
  cpp/skeleton.cpp
  cpp/symbols.cpp
  cpp/table_plan.cpp
  cpp/tables.cpp
  cpp/text_template.cpp
  cpp/timer_tables.cpp
  cpp/data/action_code.cpp
  cpp/data/capacities.cpp
  cpp/data/collection_code.cpp
  cpp/data/data_code.cpp
  cpp/data/data_table.cpp
  cpp/data/drafts.cpp
  cpp/data/expression_code.cpp
  cpp/data/header_data.cpp
  cpp/data/message_members.cpp
  cpp/data/message_structs.cpp
  cpp/data/structure_hash.cpp
  html/explorer.cpp
  html/explorer_values.cpp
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
file(GLOB runtime_files CONFIGURE_DEPENDS RELATIVE "${runtime}" "${runtime}/*.hpp")
gtc_embed_folder(gtc_backends runtime "${runtime}" ${runtime_files})

set(templates "${CMAKE_CURRENT_SOURCE_DIR}/cpp/templates")
file(GLOB template_files CONFIGURE_DEPENDS RELATIVE "${templates}" "${templates}/*.in"
  "${templates}/*.txt")
gtc_embed_folder(gtc_backends templates "${templates}" ${template_files})

set(c_runtime "${PROJECT_SOURCE_DIR}/runtime/c/gt")
file(GLOB c_runtime_files CONFIGURE_DEPENDS RELATIVE "${c_runtime}" "${c_runtime}/*.h")
gtc_embed_folder(gtc_backends c_runtime "${c_runtime}" ${c_runtime_files})

set(c_templates "${CMAKE_CURRENT_SOURCE_DIR}/c/templates")
file(GLOB c_template_files CONFIGURE_DEPENDS RELATIVE "${c_templates}" "${c_templates}/*.in")
gtc_embed_folder(gtc_backends c_templates "${c_templates}" ${c_template_files})

set(pages "${CMAKE_CURRENT_SOURCE_DIR}/html/pages")
file(GLOB page_files CONFIGURE_DEPENDS RELATIVE "${pages}" "${pages}/*.html" "${pages}/*.css"
  "${pages}/*.js" "${pages}/values/*.js")
gtc_embed_folder(gtc_backends pages "${pages}" ${page_files})
