// The key-value bucket that holds the checkpoints. Each call may throw Outage.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "monitor/broker/stream.h"

namespace gtc::broker {

/// It goes through the bucket's stream, whose leader answers: nats.c's own calls may read a replica
/// that is behind, and do not tell a lost race from any other failure.
class Bucket {
 public:
  struct Entry {
    /// 0 if the key was never written.
    Sequence revision = 0;
    /// Nothing then, or if it is deleted.
    std::optional<std::string> value = {};
  };

  /// Makes it if need be.
  Bucket(const Connection& connection, int replicas);

  const Connection& connection() const { return stream_.connection(); }

  /// Any text as one token of a key.
  static std::string token(std::string_view text);

  Entry get(const std::string& key) const;
  /// Each returns the new revision. The second writes only if the key still has the old one.
  Sequence put(const std::string& key, std::string_view value) const;
  std::optional<Sequence> replace(const std::string& key, std::string_view value,
                                  Sequence revision) const;
  /// Removes what was written to these keys, or only what came before a revision.
  void purge(const std::string& keys, std::optional<Sequence> before = {}) const;

 private:
  void make(int replicas) const;
  void wait_until_ready() const;
  std::optional<Sequence> write(const std::string& key, std::string_view value,
                                jsPubOptions options) const;

  Stream stream_;
};

}  // namespace gtc::broker
