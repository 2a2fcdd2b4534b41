// Gives each fuzz target its seeds. A seed must get past the parser, unless its name starts with
// `refused`: those once crashed it.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include "tests/fuzz/targets.h"

namespace {

namespace fs = std::filesystem;

bool replay(gtc::fuzz::Target target, const fs::path& folder) {
  bool is_right = !fs::is_empty(folder);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& seed = entry.path();
    std::ifstream file(seed, std::ios::binary);
    const bool is_refused = seed.filename().string().starts_with("refused");
    if (target(std::string(std::istreambuf_iterator<char>(file), {})) != is_refused) continue;
    std::cout << seed << (is_refused ? " is taken\n" : " is refused\n");
    is_right = false;
  }
  return is_right;
}

}  // namespace

int main() {
  const fs::path tests = GTC_TESTS;
  bool is_right = replay(gtc::fuzz::restore_checkpoint, tests / "checkpoints/format4");
  for (const auto& [name, target] : gtc::fuzz::targets)
    is_right &= replay(target, tests / "fuzz/seeds" / name);
  return is_right ? 0 : 1;
}
