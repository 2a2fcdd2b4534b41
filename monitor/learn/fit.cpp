#include "monitor/learn/fit.h"

#include "compiler/driver/check.h"
#include "compiler/printer/source_text.h"

namespace gtc::learn {
namespace {

/// The automaton's label for the events of each kind. A kind that is left out as noise has none.
IdVector<EventKindId, std::optional<LabelId>> labels_of_kinds(const Dfa& dfa, const Draft& draft,
                                                              const LearnedMessages& messages) {
  llvm::StringMap<LabelId> label_named;
  for (const MessageId id : dfa.protocol().messages.ids()) {
    // No event matches two messages, so each message is one symbol.
    label_named[dfa.protocol().messages[id].name] =
        PackedSystem::label_of(dfa.alphabet().symbols_of[id].front());
  }
  IdVector<EventKindId, std::optional<LabelId>> labels;
  for (const std::optional<Activity>& activity : messages.activity_of) {
    const std::optional<MessageId> id = activity ? draft.message_of[*activity] : std::nullopt;
    labels.add(id ? std::optional(label_named.lookup(draft.protocol.messages[*id].name))
                  : std::nullopt);
  }
  return labels;
}

/// Steps each prefix once, however many conversations share it.
Fit replay_prefixes(const Automaton& automaton, const PrefixTree& conversations,
                    const IdVector<EventKindId, std::optional<LabelId>>& labels,
                    std::size_t message_count) {
  struct Reached {
    std::optional<StateId> state;
    std::uint32_t events = 0;
    /// The messages that were allowed at each of those events, added up.
    double choices = 0;
  };
  const auto& prefixes = conversations.prefixes();
  IdVector<PrefixId, Reached> reached(prefixes.size());
  reached[PrefixId::empty].state = Automaton::initial;
  Fit fit;
  double events = 0;
  double choices = 0;
  for (const PrefixId id : prefixes.ids()) {
    const auto& [parent, last, first_child, stops] = prefixes[id];
    const Reached before = reached[parent];
    if (id != PrefixId::empty && before.state && labels[last]) {
      reached[id] = {automaton.after(*before.state, *labels[last]), before.events + 1,
                     before.choices + static_cast<double>(automaton.edges(*before.state).size())};
    }
    if (!reached[id].state || !automaton.is_final(*reached[id].state)) continue;
    fit.accepted += stops;
    events += static_cast<double>(stops * reached[id].events);
    choices += static_cast<double>(stops) * reached[id].choices;
  }
  if (events > 0) fit.looseness = choices / events / static_cast<double>(message_count);
  return fit;
}

}  // namespace

std::optional<Fit> fit_of(const Draft& draft, const Observed& observed,
                          const LearnedMessages& messages, Diagnostics& diagnostics) {
  Sources sources;
  const FileId file = sources.add(SourceFile("draft.gt", source_text(draft.protocol)));
  const std::shared_ptr<const driver::Spec> spec = driver::load(sources, file, {}, diagnostics);
  if (!spec) return std::nullopt;
  const driver::CheckResult checked = check(*spec, Budget{max_draft_states}, diagnostics);
  if (!checked.dfa || !diagnostics.sorted().empty()) return std::nullopt;
  return replay_prefixes(checked.dfa->automaton(), observed.conversations,
                         labels_of_kinds(*checked.dfa, draft, messages),
                         draft.protocol.messages.size());
}

}  // namespace gtc::learn
