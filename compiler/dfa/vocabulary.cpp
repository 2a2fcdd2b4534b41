#include "compiler/dfa/vocabulary.h"

#include <cassert>
#include <utility>

#include "compiler/branches/packed_system.h"
#include "compiler/model/matching.h"
#include "compiler/model/route.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {

Vocabulary::Vocabulary(std::shared_ptr<const Protocol> protocol, Alphabet alphabet, Span span)
    : protocol_(std::move(protocol)),
      alphabet_(std::make_shared<const Alphabet>(std::move(alphabet))),
      span_(span),
      has_data_(gtc::has_data(*protocol_)),
      is_used_(has_type() ? reached_messages(*protocol_)
                          : IdVector<MessageId, bool>(protocol_->messages.size(), true)) {
  for (const SymbolId symbol : alphabet_->symbols.ids()) labels_.add({symbol});
}

Vocabulary Vocabulary::with_labels_of(const PackedSystem& system) const {
  assert(&system.alphabet() == alphabet_.get() && "the system is over these symbols");
  Vocabulary copy = *this;
  copy.labels_ = system.labels();
  copy.endings_ = system.endings();
  return copy;
}

Vocabulary Vocabulary::seen_by(RoleId viewer) const {
  Vocabulary copy = *this;
  copy.role_ = viewer;
  return copy;
}

std::string Vocabulary::name_of(Label label) const {
  return name_of_transition(*protocol_, alphabet_->symbols[label.symbol], label.action, is_used_);
}

std::vector<std::string> Vocabulary::names_of(const Trace& trace) const {
  return texts_of(trace, [&](LabelId label) { return name_of(labels_[label]); });
}

std::string_view Vocabulary::direction(SymbolId symbol) const {
  if (!role_) return "";
  const Route route = implied_route_of(*protocol_, alphabet_->symbols[symbol]);
  if (route.from == role_) return "!";
  return route.reaches(*role_) ? "?" : "";
}

bool Vocabulary::is_between_others(SymbolId symbol) const {
  if (!role_) return false;
  const Symbol& own = alphabet_->symbols[symbol];
  return names_both_ends(*protocol_, own) && !route_of(*protocol_, own).involves(*role_);
}

}  // namespace gtc
