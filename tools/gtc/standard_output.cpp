#include "tools/gtc/standard_output.h"

#include <cstdlib>

#include "tools/gtc/commands.h"
#include "tools/gtc/files.h"

namespace gtc::tool {

StandardOutput::StandardOutput(Progress& progress) : progress_(progress) {
  SetBufferSize(std::size_t{64} << 10U);
  enable_colors(wants_colour(llvm::outs()));
}

void StandardOutput::check() const { check_written(standard_stream, error_); }

void StandardOutput::write_impl(const char* bytes, std::size_t size) {
  if (is_displayed()) progress_.clear();
  if (!error_) error_ = write_file(standard_stream, {bytes, size});
}

bool wants_colour(const llvm::raw_ostream& stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return (no_colour == nullptr || *no_colour == 0) && stream.has_colors();
}

}  // namespace gtc::tool
