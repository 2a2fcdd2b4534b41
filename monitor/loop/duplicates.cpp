#include "monitor/loop/duplicates.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/support/limits.h"

namespace gtc::monitor {

Duplicates::Duplicates(Mapping& mapping, const std::string& id)
    : id_(mapping.want(id, "`--dedupe` names")),
      slots_(mapping.wanted_slots(/*with_shown=*/false)) {}

/// The types of the values do not count, since the two deliveries may be in files of two formats.
Duplicates::Fingerprint Duplicates::fingerprint(const Record& record) {
  std::string& bytes = encoder_.bytes();
  bytes.assign(1, '\0');
  for (const SlotId slot : slots_) encoder_.text(record.cells[slot].text);
  const Digest first = digest(bytes);
  bytes.front() = '\1';
  return {first >> 1U, digest(bytes)};  // DenseSet reserves the two highest values
}

bool Duplicates::has_seen(const Record& record) {
  if (record.cells[id_].text.empty()) return false;
  const Fingerprint own = fingerprint(record);
  return generations_[0].contains(own) || generations_[1].contains(own);
}

bool Duplicates::add(const Record& record) {
  if (record.cells[id_].text.empty()) return true;
  const Fingerprint own = fingerprint(record);
  auto& [latest, earlier] = generations_;
  if (earlier.contains(own) || !latest.insert(own).second) return false;
  if (latest.size() < max_remembered_events) return true;
  has_forgotten_ |= !earlier.empty();
  earlier = std::exchange(latest, llvm::DenseSet<Fingerprint>());
  return true;
}

void Duplicates::remove(const Record& record) {
  const Fingerprint own = fingerprint(record);
  for (llvm::DenseSet<Fingerprint>& generation : generations_) generation.erase(own);
}

/// See Note [Checkpoints].
void Duplicates::save(Encoder& out) const {
  out.flag(has_forgotten_);
  for (const llvm::DenseSet<Fingerprint>& generation : generations_) {
    std::vector<Fingerprint> sorted(generation.begin(), generation.end());
    llvm::sort(sorted);
    out.number(sorted.size());
    for (const auto& [first, second] : sorted) {
      out.number(first);
      out.number(second);
    }
  }
}

void Duplicates::restore(Decoder& in) {
  has_forgotten_ = in.flag();
  for (llvm::DenseSet<Fingerprint>& generation : generations_) {
    for (std::size_t left = in.count(); left > 0; --left)
      generation.insert(Fingerprint{in.below(Digest{1} << 63U), in.number()});
  }
}

}  // namespace gtc::monitor
