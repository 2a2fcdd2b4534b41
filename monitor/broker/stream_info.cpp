#include "monitor/broker/stream_info.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <chrono>

namespace gtc::broker {
namespace {

/// The members of a JSON object. The server leaves out those that have their default, so a missing
/// one reads as empty, false or 0, and so do all those of a missing object.
class Members {
 public:
  explicit Members(const llvm::json::Object* object) : object_(object) {}

  bool exists() const { return object_ != nullptr; }
  Members object(llvm::StringRef key) const { return Members(at(key).getAsObject()); }
  bool flag(llvm::StringRef key) const { return at(key).getAsBoolean().value_or(false); }
  std::int64_t integer(llvm::StringRef key) const { return at(key).getAsInteger().value_or(0); }
  /// A limit of -1, which means none, reads as 0 too.
  std::uint64_t count(llvm::StringRef key) const {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(integer(key), 0));
  }
  std::string text(llvm::StringRef key) const { return at(key).getAsString().value_or("").str(); }
  llvm::ArrayRef<llvm::json::Value> list(llvm::StringRef key) const {
    const llvm::json::Array* array = at(key).getAsArray();
    if (array == nullptr) return {};
    return {array->data(), array->size()};
  }

 private:
  const llvm::json::Value& at(llvm::StringRef key) const {
    static const llvm::json::Value null = nullptr;
    const llvm::json::Value* value = exists() ? object_->get(key) : nullptr;
    return value != nullptr ? *value : null;
  }

  const llvm::json::Object* object_;
};

std::string all_if_empty(const std::string& subjects) { return subjects.empty() ? ">" : subjects; }

Transform transform_in(Members transform) {
  return {all_if_empty(transform.text("src")), transform.text("dest")};
}

Origin origin_in(Members source) {
  Origin origin{source.text("name"), source.object("external").exists(), {}};
  for (const llvm::json::Value& each : source.list("subject_transforms"))
    origin.transforms.push_back(transform_in(Members(each.getAsObject())));
  if (origin.transforms.empty())
    origin.transforms.push_back({all_if_empty(source.text("filter_subject")), ""});
  return origin;
}

StreamInputs inputs_in(Members config) {
  StreamInputs inputs;
  for (const llvm::json::Value& each : config.list("subjects"))
    inputs.subjects.push_back(each.getAsString().value_or("").str());
  if (const Members mirror = config.object("mirror"); mirror.exists())
    inputs.origins.push_back(origin_in(mirror));
  for (const llvm::json::Value& each : config.list("sources"))
    inputs.origins.push_back(origin_in(Members(each.getAsObject())));
  if (const Members transform = config.object("subject_transform"); !transform.text("dest").empty())
    inputs.transform = transform_in(transform);
  return inputs;
}

/// `active` is the time since the mirror last heard from its origin, or -1 if it never has.
std::optional<Duration> delay_of(Members mirror) {
  const std::chrono::nanoseconds silence(mirror.integer("active"));
  if (mirror.count("lag") > 0 || silence.count() <= 0) return std::nullopt;
  return std::chrono::ceil<Duration>(silence);
}

}  // namespace

StreamInfo StreamInfo::from_json(const llvm::json::Object& json) {
  const Members config = Members(&json).object("config");
  const Members state = Members(&json).object("state");
  const auto takes_all = [](const Transform& each) { return each.source == ">"; };
  StreamInfo info;
  info.inputs = inputs_in(config);
  info.first = state.count("first_seq");
  info.last = state.count("last_seq");
  info.lowest = config.count("first_seq");
  info.missing_count = state.count("num_deleted");
  info.is_mirror = config.object("mirror").exists();
  info.skips_numbers =
      info.is_mirror && llvm::none_of(info.inputs.origins.front().transforms, takes_all);
  info.delay = info.is_mirror ? delay_of(Members(&json).object("mirror")) : Duration();
  info.replicas = static_cast<int>(config.count("num_replicas"));
  info.is_on_disk = config.text("storage") == "file";
  info.acknowledges_early = config.text("persist_mode") == "async";
  info.has_limits_retention = config.text("retention") == "limits";
  info.limits_size = config.count("max_msgs") > 0 || config.count("max_bytes") > 0;
  info.limits_age = config.count("max_age") > 0;
  info.limits_each_subject = config.count("max_msgs_per_subject") > 0;
  info.allows_expiry = config.flag("allow_msg_ttl");
  info.allows_rollups = config.flag("allow_rollup_hdrs");
  info.allows_schedules = config.flag("allow_msg_schedules");
  if (const std::size_t bytes = config.count("max_msg_size"); bytes > 0)
    info.largest_message = bytes;
  return info;
}

}  // namespace gtc::broker
