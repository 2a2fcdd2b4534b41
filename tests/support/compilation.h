// Loading and checking a spec that is held in a string.
#pragma once

#include <memory>
#include <string_view>

#include "compiler/driver/global_type.h"

namespace gtc::test {

/// `spec` is null if the text is ill formed.
struct Loaded {
  explicit Loaded(std::string_view text)
      : spec(driver::load(sources, sources.add(SourceFile("test.gt", text)), {}, diagnostics)) {}

  Sources sources;
  Diagnostics diagnostics;
  std::shared_ptr<const driver::Spec> spec;
};

/// A spec after all its checks.
struct Compilation : Loaded {
  explicit Compilation(std::string_view text)
      : Loaded(text), result(spec ? check(*spec, {}, diagnostics) : driver::CheckResult()) {}

  driver::CheckResult result;
};

/// A well-formed spec with its lazy tables. `type` is null if its recursion is rejected.
struct LazyCompilation : Loaded {
  explicit LazyCompilation(std::string_view text)
      : Loaded(text), type(build_lazy_type(*spec->as<driver::GlobalType>(), {}, diagnostics)) {}

  std::optional<Lanes> check_for_lanes() {
    return lanes_of(*type, check_lazily(*type, {}, diagnostics));
  }

  std::unique_ptr<const driver::LazyType> type;
};

}  // namespace gtc::test
