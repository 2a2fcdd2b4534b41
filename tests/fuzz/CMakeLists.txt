add_library(fuzz_targets OBJECT header_targets.cpp monitor_targets.cpp)
target_compile_definitions(fuzz_targets PUBLIC GTC_TESTS="${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_targets PUBLIC gtc_monitor)
gtc_add_monitor(fuzz_targets SPEC ../backends/sale.gt)
gtc_add_monitor(fuzz_targets SPEC ../backends/tasks.gt OPTIONS --engine lazy
  --allow unchecked,nondeterministic,deadlock)
gtc_add_monitor(fuzz_targets SPEC orders.gt OPTIONS --capacity 4 --string-capacity 8 --set-size 1)
gtc_add_monitor(fuzz_targets SPEC orders.gt HEADER lazy_orders.hpp NAMESPACE lazy_orders
  OPTIONS --engine lazy --set-size 1)

if(GTC_FUZZ)
  add_executable(fuzzer libfuzzer.cpp)
  foreach(target IN ITEMS gtc_monitor fuzz_targets)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # The replay is too short to be worth optimising. libfuzzer.cpp is only kept compiling here.
  target_compile_options(fuzz_targets PRIVATE -O0)
  add_executable(fuzzer replay.cpp libfuzzer.cpp)
  add_test(NAME fuzz_seeds COMMAND fuzzer)
endif()
target_link_libraries(fuzzer PRIVATE fuzz_targets)
