#include "monitor/learn/messages.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <deque>
#include <utility>

namespace gtc::learn {
namespace {

using KindIds = std::vector<EventKindId>;

bool has_both_ends(const EventKind& kind) {
  return !kind.has_several_routes && !kind.route.from.empty() && !kind.route.to.empty();
}

/// Leaves only the usual route of a label, if all the others together are rare.
void drop_rare_routes(const Observed& observed, KindIds& ids, double noise) {
  const auto count_of = [&](EventKindId id) { return observed.kinds[id].count; };
  const EventKindId usual = *std::ranges::max_element(ids, {}, count_of);
  std::uint64_t all = 0;
  for (const EventKindId id : ids) all += count_of(id);
  if (has_both_ends(observed.kinds[usual]) && is_rare(all - count_of(usual), all, noise))
    ids = {usual};
}

/// Adds the messages for the kinds of one label.
void add_messages(const Observed& observed, const KindIds& ids, bool binds_roles,
                  std::vector<LearnedMessage>& messages) {
  std::vector<const EventKind*> kinds;
  llvm::transform(ids, std::back_inserter(kinds),
                  [&](EventKindId id) { return &observed.kinds[id]; });
  const auto in_some_pair = [&](auto test) {
    return llvm::any_of(kinds, [&](const EventKind* a) {
      return llvm::any_of(kinds,
                          [&](const EventKind* b) { return a != b && test(a->route, b->route); });
    });
  };
  const bool by_agents =
      !binds_roles && llvm::all_of(llvm::make_pointee_range(kinds), has_both_ends) &&
      in_some_pair([](const auto& a, const auto& b) { return a.from == b.to && a.from != b.from; });
  const bool by_performative =
      llvm::none_of(kinds,
                    [](const EventKind* each) { return each->route.performative.empty(); }) &&
      in_some_pair([](const auto& a, const auto& b) { return a.performative != b.performative; });

  const auto first = static_cast<std::ptrdiff_t>(messages.size());
  for (const EventKindId id : ids) {
    const EventKind& kind = observed.kinds[id];
    auto message = std::find_if(messages.begin() + first, messages.end(), [&](const auto& each) {
      const EventRoute& route = each.route;
      return (!by_agents || (route.from == kind.route.from && route.to == kind.route.to)) &&
             (!by_performative || route.performative == kind.route.performative);
    });
    if (message == messages.end())
      message =
          messages.insert(message, {kind.label, kind.route, {}, 0, by_agents, by_performative});
    message->route.keep_common(kind.route);
    message->kinds.push_back(id);
    message->count += kind.count;
  }
}

/// Joins the rarest messages into one without a label, as far as there are too many.
void join_rarest(std::vector<LearnedMessage>& messages) {
  const auto lacks_label = [](const LearnedMessage& each) { return each.label.empty(); };
  if (messages.size() <= max_activities && llvm::none_of(messages, lacks_label)) return;
  std::ranges::stable_sort(messages, std::greater(), [](const LearnedMessage& each) {
    return each.label.empty() ? 0 : each.count;
  });
  const std::size_t kept =
      std::min(max_activities - 1,
               static_cast<std::size_t>(llvm::find_if(messages, lacks_label) - messages.begin()));
  LearnedMessage rest;
  for (const LearnedMessage& each : llvm::drop_begin(messages, kept)) {
    llvm::append_range(rest.kinds, each.kinds);
    rest.count += each.count;
  }
  messages.resize(kept);
  messages.push_back(std::move(rest));
}

}  // namespace

LearnedMessages choose_messages(const Observed& observed, double noise, bool binds_roles) {
  llvm::MapVector<llvm::StringRef, KindIds> kinds_of;
  for (const EventKindId id : observed.kinds.ids())
    kinds_of[observed.kinds[id].label].push_back(id);
  LearnedMessages messages{{},
                           IdVector<EventKindId, std::optional<Activity>>(observed.kinds.size())};
  for (auto& [label, ids] : kinds_of) {
    drop_rare_routes(observed, ids, noise);
    add_messages(observed, ids, binds_roles, messages.all);
  }
  join_rarest(messages.all);
  for (std::size_t activity = 0; activity < messages.all.size(); ++activity) {
    for (const EventKindId id : messages.all[activity].kinds)
      messages.activity_of[id] = static_cast<Activity>(activity);
  }
  return messages;
}

/// Following each conversation back to the root would miss the cache at every event. So this takes
/// the prefixes in their order, and each extends its parent's trace, or a copy if a sibling has.
Variants variants_of(const Observed& observed, const LearnedMessages& messages) {
  /// The prefix is the first `length` activities of a trace.
  struct Spelling {
    std::uint32_t trace = 0;
    std::uint32_t length = 0;
  };
  const auto& prefixes = observed.conversations.prefixes();
  // Only the empty prefix, and those that have an event without an activity, keep the length 0.
  IdVector<PrefixId, Spelling> spellings(prefixes.size());
  std::deque<llvm::SmallVector<Activity, 8>> traces(1);
  Variants variants;
  for (const PrefixId id : prefixes.ids()) {
    const PrefixTree::Prefix& prefix = prefixes[id];
    auto [trace, length] = spellings[prefix.parent];
    if (id != PrefixId::empty) {
      const std::optional<Activity> last = messages.activity_of[prefix.last];
      if (!last || (length == 0 && prefix.parent != PrefixId::empty)) continue;
      if (traces[trace].size() > length) {
        traces.emplace_back(traces[trace].begin(), traces[trace].begin() + length);
        trace = static_cast<std::uint32_t>(traces.size() - 1);
      }
      traces[trace].push_back(*last);
      spellings[id] = {trace, length + 1};
    }
    if (prefix.stops > 0) variants.add(traces[trace], prefix.stops);
  }
  return variants;
}

}  // namespace gtc::learn
