# The libraries that gtc is built on, as the targets gtc_llvm, PkgConfig::Graphviz and CLI11::CLI11.
find_package(CLI11 2 CONFIG REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(Graphviz REQUIRED IMPORTED_TARGET libgvc libcgraph)

# Debian keeps each LLVM under a prefix of its own. The static LLVMSupport costs no start-up time,
# where the shared libLLVM would add 19 ms.
find_package(LLVM CONFIG REQUIRED HINTS /usr/lib/llvm-14)
add_library(gtc_llvm INTERFACE)
target_include_directories(gtc_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(gtc_llvm INTERFACE LLVMSupport)
