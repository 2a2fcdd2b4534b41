#include "monitor/loop/finding.h"

#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

struct KindOfFinding {
  const char* name;
  /// The total that Totals::count raises. It is null where `events` or `skipped` has counted the
  /// record already, and for `idle`, which other kinds can be as well.
  std::uint64_t Totals::* total = nullptr;
};

/// In the order of Finding::Kind.
constexpr std::array<KindOfFinding, 13> kinds_of_finding{{{"accepted"},
                                                          {"doubtful", &Totals::doubtful},
                                                          {"violation", &Totals::violations},
                                                          {"undecided", &Totals::undecided},
                                                          {"timeout"},
                                                          {"idle"},
                                                          {"incomplete", &Totals::incomplete},
                                                          {"skipped"},
                                                          {"malformed", &Totals::malformed},
                                                          {"gap", &Totals::gaps},
                                                          {"disorder", &Totals::disordered},
                                                          {"stray", &Totals::strays},
                                                          {"silent"}}};

/// The totals that every format of checkpoint has, in their order. See Note [Checkpoints].
constexpr std::array saved_totals{&Totals::events,     &Totals::conversations,
                                  &Totals::violations, &Totals::violating_conversations,
                                  &Totals::incomplete, &Totals::malformed,
                                  &Totals::skipped,    &Totals::idle,
                                  &Totals::undecided,  &Totals::doubtful,
                                  &Totals::gaps};

}  // namespace

Lines cut_list(Lines lines, std::size_t count) {
  if (count <= most_shown) return lines;
  lines.resize(most_shown);
  lines.push_back(concat("... and ", with_commas(count - most_shown), " more"));
  return lines;
}

const char* name(Finding::Kind kind) {
  return kinds_of_finding.at(static_cast<std::size_t>(kind)).name;
}

void write_keys(llvm::json::OStream& json, const KeyValues& keys) {
  for (const auto& [key, value] : keys) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      json.attribute(key, valid_utf8(*text));
    } else {
      json.attribute(key, std::get<std::int64_t>(value));
    }
  }
}

void Totals::count(const Finding& finding) {
  if (const auto total = kinds_of_finding.at(static_cast<std::size_t>(finding.kind)).total)
    ++(this->*total);
  if (finding.is_idle) ++idle;
  if (finding.kind == Finding::Kind::violation && finding.rank == Finding::Rank::major)
    ++violating_conversations;
}

void Totals::save(Encoder& out) const {
  for (const auto total : saved_totals) out.number(this->*total);
  out.number(disordered);
  out.number(strays);
  out.number(duplicates);
  out.number(skipped_labels.size());
  for (const auto& [label, times] : skipped_labels) {
    out.text(label);
    out.number(times);
  }
}

void Totals::restore(Decoder& in) {
  for (const auto total : saved_totals) this->*total = in.number();
  if (in.format() < 2) return;
  disordered = in.number();
  strays = in.number();
  if (in.format() >= 4) duplicates = in.number();
  for (std::size_t left = in.count(); left > 0; --left) {
    std::uint64_t& times = skipped_labels[valid_utf8(in.text())];
    times = in.number();
  }
}

}  // namespace gtc::monitor
