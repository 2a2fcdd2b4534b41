// Stepping through an information protocol by hand.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "monitor/bspl/emission_generator.h"

namespace gtc::bspl {

class Walk {
 public:
  /// Shows the start.
  Walk(const InformationProtocol& information, llvm::raw_ostream& out);

  /// Takes an emission's number or name, or a command. Returns false for `quit`.
  bool obey(llvm::StringRef line);

  /// The emissions so far.
  void write_log(llvm::raw_ostream& out) const;

  bool has_refused() const { return has_refused_; }

 private:
  void say(const std::string& line);
  void refuse(const std::string& why);
  void show();
  bool take(llvm::StringRef word);
  void go_back_to(std::size_t length);

  const InformationProtocol& information_;
  llvm::raw_ostream& out_;
  std::unique_ptr<EmissionGenerator> generator_;
  std::vector<Draft> sent_;
  std::vector<Draft> next_;
  bool has_refused_ = false;
};

}  // namespace gtc::bspl
