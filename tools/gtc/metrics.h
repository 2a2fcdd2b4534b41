// The file of `--metrics`, in Prometheus's text format.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "monitor/loop/log_judge.h"

namespace gtc::tool {

class Metrics {
 public:
  /// With an empty path, nothing is written.
  explicit Metrics(std::string path) : path_(std::move(path)) {}

  void add_label(std::string_view name, std::string_view value);

  /// These two are for a stream.
  void set_owner(bool is_owner) { is_owner_ = is_owner; }
  /// `count` is called for each write. If it gives nothing, the last figure stands.
  void set_lag(std::function<std::optional<std::uint64_t>()> count) {
    count_lag_ = std::move(count);
  }

  /// Throws Failure if it cannot.
  void write(const monitor::LogJudge& judge);
  bool is_due() const { return !path_.empty() && std::chrono::steady_clock::now() >= due_; }
  bool was_written() const { return was_written_; }

 private:
  std::string path_;
  std::string labels_;
  std::optional<bool> is_owner_;
  std::function<std::optional<std::uint64_t>()> count_lag_;
  std::uint64_t lag_ = 0;
  bool was_written_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace gtc::tool
