// The file of `--metrics`, in Prometheus's text format.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "monitor/judge/log_judge.h"

namespace gtc::tool {

class Metrics {
 public:
  /// With an empty path, nothing is written.
  explicit Metrics(std::string path) : path_(std::move(path)) {}

  void add_label(std::string_view name, std::string_view value);

  /// These two are for a stream.
  void set_owner(bool is_owner) { is_owner_ = is_owner; }
  void set_lag(std::uint64_t events) { lag_ = events; }

  /// Throws Failure if it cannot.
  void write(const monitor::LogJudge& judge);
  void write_if_due(const monitor::LogJudge& judge);

 private:
  std::string path_;
  std::string labels_;
  std::optional<bool> is_owner_;
  std::uint64_t lag_ = 0;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace gtc::tool
