// Works out the subjects under which a stream stores its messages.
#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <string>
#include <utility>

#include "monitor/broker/stream.h"

namespace gtc::broker {
namespace {

void add_set(std::vector<SubjectSet>& sets, std::optional<SubjectSet> set) {
  if (!set) return;
  const std::string text = set->text();
  if (llvm::none_of(sets, [&](const SubjectSet& each) { return each.text() == text; }))
    sets.push_back(std::move(*set));
}

/// Follows published subjects through the streams that copy each other.
class SubjectTracer {
 public:
  /// `unknown` is what an origin is taken to store if it cannot be looked at.
  SubjectTracer(const Stream& stream, std::string_view published, std::vector<SubjectSet> unknown)
      : connection_(stream.connection()),
        published_(SubjectSet::of(published)),
        unknown_(std::move(unknown)),
        path_{stream.name()} {}

  std::vector<SubjectSet> stored_by(const StreamInputs& inputs) {
    std::vector<SubjectSet> arriving = arriving_at(inputs);
    if (!inputs.transform) return arriving;
    std::vector<SubjectSet> stored;
    for (const SubjectSet& set : arriving) {
      add_set(stored, inputs.transform->apply(set));
      if (!inputs.transform->applies_to_all(set)) add_set(stored, set);
    }
    return stored;
  }

 private:
  std::vector<SubjectSet> arriving_at(const StreamInputs& inputs) {
    std::vector<SubjectSet> arriving;
    for (const std::string& subjects : inputs.subjects)
      add_set(arriving, intersection(SubjectSet::of(subjects), published_));
    for (const Origin& origin : inputs.origins) {
      for (const SubjectSet& set : stored_by(origin)) {
        for (const Transform& transform : origin.transforms)
          add_set(arriving, transform.apply(set));
      }
    }
    return arriving;
  }

  std::vector<SubjectSet> stored_by(const Origin& origin) {
    constexpr std::size_t most_depth = 8;
    if (origin.is_external || path_.size() > most_depth || llvm::is_contained(path_, origin.name))
      return unknown_;
    const std::optional<StreamInfo> info = Stream(connection_, origin.name).info_if_any();
    if (!info) return unknown_;
    path_.push_back(origin.name);
    std::vector<SubjectSet> stored = stored_by(info->inputs);
    path_.pop_back();
    return stored;
  }

  const Connection& connection_;
  SubjectSet published_;
  std::vector<SubjectSet> unknown_;
  /// The streams that are being looked at, since two may copy from each other.
  std::vector<std::string> path_;
};

}  // namespace

std::vector<SubjectSet> stored_subjects(const Stream& stream, const StreamInputs& inputs) {
  return SubjectTracer(stream, ">", {SubjectSet::of(">")}).stored_by(inputs);
}

std::vector<SubjectSet> stored_subjects(const Stream& stream, const StreamInputs& inputs,
                                        std::string_view published) {
  return SubjectTracer(stream, published, {}).stored_by(inputs);
}

}  // namespace gtc::broker
