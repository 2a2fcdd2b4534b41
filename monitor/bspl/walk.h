// Stepping through an information protocol by hand.
#pragma once

#include <memory>
#include <vector>

#include "monitor/bspl/emission_generator.h"
#include "monitor/simulate/walk.h"

namespace gtc::bspl {

class BsplWalk final : public monitor::Walk {
 public:
  /// Prints the help and the start state.
  BsplWalk(const InformationProtocol& information, llvm::raw_ostream& out);

  void write_log(llvm::raw_ostream& out) const override;

 private:
  bool take_event(llvm::StringRef text) override;
  void take_other(llvm::StringRef text) override;
  std::size_t step_count() const override { return sent_.size(); }
  void go_back_to(std::size_t steps) override;
  void print_help() override;
  void show();

  const InformationProtocol& information_;
  std::unique_ptr<EmissionGenerator> generator_;
  std::vector<Draft> sent_;
  std::vector<Draft> next_;
};

}  // namespace gtc::bspl
