// The JetStream key-value bucket that holds the checkpoints. Every call may throw Outage.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "monitor/broker/stream.h"

namespace gtc::broker {

/// Reads and writes the stream behind the bucket, whose leader answers. The key-value calls of
/// nats.c are not used, because they may read a replica that is behind, and do not tell a lost race
/// from any other failure.
class Bucket {
 public:
  struct Entry {
    /// 0 if the key was never written.
    Sequence revision = 0;
    /// Nothing if the key was never written, or is deleted.
    std::optional<std::string> value = {};
  };

  /// Opens the bucket, and first creates it with this many replicas if it does not exist.
  Bucket(const Connection& connection, int replicas);

  const Connection& connection() const { return stream_.connection(); }

  /// Escapes any text so that it is one token of a key.
  static std::string token(std::string_view text);

  Entry get(const std::string& key) const;
  /// Writes the key, and returns its new revision.
  Sequence put(const std::string& key, std::string_view value) const;
  /// Like `put`, but writes and returns nothing unless the key still has `revision`.
  std::optional<Sequence> replace(const std::string& key, std::string_view value,
                                  Sequence revision) const;
  /// Removes the values of the keys that match a pattern, or only those older than a revision.
  void purge(const std::string& keys, std::optional<Sequence> before = {}) const;

 private:
  void make(int replicas) const;
  void wait_until_ready() const;
  std::optional<Sequence> write(const std::string& key, std::string_view value,
                                jsPubOptions options) const;

  Stream stream_;
};

}  // namespace gtc::broker
