// What the monitoring service needs from the program that runs it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <string_view>
#include <system_error>

#include "compiler/support/files.h"

namespace gtc::service {

/// The service never touches the standard output streams or signals itself, but calls these
/// functions, all on the thread that runs the session. Only `output` has to be implemented.
class Host {
 public:
  virtual ~Host() = default;

  /// The stream that receives the findings and the summary.
  virtual llvm::raw_ostream& output() = 0;
  /// Delivers what was written to `output`. Throws Failure if that is not possible.
  virtual void flush() { output().flush(); }
  /// Like `flush`, but the findings must outlast a crash, since a checkpoint is about to cover
  /// them.
  virtual void flush_durably() { flush(); }
  /// Replaces the file of metrics.
  virtual std::error_code write(const std::string& path, std::string_view bytes) {
    return write_file(path, bytes);
  }

  /// Receives a message for the operator that is neither a finding nor an error, such as "the
  /// server answers again".
  virtual void note(std::string_view /*text*/) {}
  /// Called often while a file is read. `describe` gives a line that says how far the reading is.
  virtual void progress(llvm::function_ref<std::string()> /*describe*/) {}
  /// Polled before each wait for input. Once it is true, the session saves, sums up and returns.
  virtual bool is_cancelled() { return false; }
};

}  // namespace gtc::service
