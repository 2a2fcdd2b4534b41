# The libraries that gtc is built on, as imported targets.
find_package(CLI11 2 CONFIG REQUIRED)
find_package(date CONFIG REQUIRED)
find_package(EXPAT 2.4 REQUIRED)
find_package(Iconv REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(SQLite3 3.38 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus 3 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(Graphviz REQUIRED IMPORTED_TARGET libgvc libcgraph)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

pkg_check_modules(NATS IMPORTED_TARGET libnats>=3.4)
option(GTC_NATS "Build `gtc monitor --nats`, which needs nats.c" ${NATS_FOUND})
if(GTC_NATS AND NOT NATS_FOUND)
  message(FATAL_ERROR "GTC_NATS needs nats.c 3.4 or later, which Debian calls libnats-dev")
endif()

# Debian keeps each LLVM under a prefix of its own. The static LLVMSupport costs no start-up time,
# where the shared libLLVM would add 19 ms.
find_package(LLVM 19.1 CONFIG REQUIRED HINTS /usr/lib/llvm-19)
add_library(gtc_llvm INTERFACE)
target_include_directories(gtc_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(gtc_llvm INTERFACE LLVMSupport)
