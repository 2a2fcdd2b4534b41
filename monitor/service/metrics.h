// The file of `--metrics`, which holds a session's counters in Prometheus's text format.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "monitor/loop/record_loop.h"
#include "monitor/service/host.h"

namespace gtc::service {

class Metrics {
 public:
  /// With an empty path, nothing is written.
  Metrics(std::string path, Host& host) : path_(std::move(path)), host_(host) {}

  /// Adds a label that every metric carries.
  void add_label(std::string_view name, std::string_view value);

  /// For a stream: says whether this monitor is the owner or a standby, which writes no counters.
  void set_owner(bool is_owner) { is_owner_ = is_owner; }
  /// For a stream: `count` gives the number of unread messages at each write. If it gives nothing,
  /// the last number stands.
  void set_lag(std::function<std::optional<std::uint64_t>()> count) {
    count_lag_ = std::move(count);
  }

  /// Replaces the file. If the first write fails, this throws Failure. A later failure is only a
  /// note, because a monitor that is under way should not stop for its counters.
  void write(const monitor::RecordLoop& loop);
  bool is_due() const { return !path_.empty() && std::chrono::steady_clock::now() >= due_; }

 private:
  std::string text(const monitor::RecordLoop& loop) const;

  std::string path_;
  Host& host_;
  std::string labels_;
  /// Nothing unless a stream is read.
  std::optional<bool> is_owner_;
  std::function<std::optional<std::uint64_t>()> count_lag_;
  std::uint64_t lag_ = 0;
  bool was_written_ = false;
  bool is_failing_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace gtc::service
