// What the two halves of the library share.
#pragma once

#include <gtc/gtc.hpp>
#include <mutex>
#include <optional>
#include <utility>

#include "compiler/driver/compose.h"

namespace gtc {

struct Spec::Node {
  explicit Node(std::shared_ptr<const Composition> whole, std::optional<Spec> before = {},
                std::optional<Spec> after = {})
      : composition(std::move(whole)), first(std::move(before)), second(std::move(after)) {}

  std::shared_ptr<const Composition> composition;
  /// Of a sequence.
  std::optional<Spec> first;
  std::optional<Spec> second;

  mutable std::once_flag is_checked;
  mutable Report report;
};

Report report_of(const Diagnostics& diagnostics, const Sources& sources);

}  // namespace gtc
