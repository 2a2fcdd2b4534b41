// The part of BsplSemantics that writes and reads a checkpoint. See Note [Checkpoints].
//
// The store is no smaller than the records that made it. A checkpoint therefore has those records,
// in a *journal*, and the store is free to change its form. Without `--idle` and `--reuse-keys`,
// one journal has every event. With either, each group has a journal of its emissions. Those
// options are part of the signature, so the format's number need not tell the two layouts apart.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/bspl/semantics.h"
#include "monitor/checkpoint/digests.h"
#include "monitor/log/record_coding.h"

namespace gtc::bspl {
namespace {

/// Identifies a message in a checkpoint, wherever the spec has it.
monitor::Digest digest_of_schema(const Protocol& protocol, const Schema& schema) {
  const auto name_of_parameter = [&](ParameterId id) { return protocol.parameters[id].name; };
  monitor::Digest sum = monitor::digest(concat(schema.name, " ", name_of_parameter(schema.sender)));
  for (const ParameterId role : schema.receivers) sum += monitor::digest(name_of_parameter(role));
  for (const Use& use : schema.uses)
    sum += monitor::digest(concat(name(use.adornment), " ", name_of_parameter(use.parameter)));
  return sum;
}

/// Writes each part of the key with its name, since a spec that is laid out anew still matches the
/// checkpoint, but has other numbers for its parameters and levels.
void write_key(monitor::Encoder& out, const Plan& plan, const Enactment& enactment) {
  const Key& key = plan.levels()[enactment.level].key;
  const auto values = enactment.key_values();
  out.number(key.size());
  if (key.empty()) out.text(enactment.key());
  for (std::size_t i = 0; i < key.size(); ++i) {
    out.text(plan.protocol().parameters[key[i]].name);
    out.text(values[i]);
  }
}

std::pair<LevelId, std::string> read_key(monitor::Decoder& in, const Plan& plan) {
  llvm::SmallVector<std::pair<ParameterId, llvm::StringRef>, 2> parts;
  const auto& parameters = plan.protocol().parameters;
  for (std::size_t left = in.count(); left > 0; --left) {
    const auto named = std::ranges::find(parameters, in.text(), &Parameter::name);
    parts.emplace_back(id_at<ParameterId>(static_cast<std::size_t>(named - parameters.begin())),
                       in.text());
  }
  std::ranges::sort(parts);
  const auto level = llvm::find_if(plan.levels(), [&](const Level& each) {
    return std::ranges::equal(each.key, parts, {}, {}, [](const auto& part) { return part.first; });
  });
  in.require(level != plan.levels().end());
  return {id_at<LevelId>(static_cast<std::size_t>(level - plan.levels().begin())),
          parts.empty() ? std::string(in.text())
                        : llvm::join(llvm::make_second_range(parts), {&Enactment::separator, 1})};
}

}  // namespace

monitor::Signature BsplSemantics::signature() { return monitor::signature_of(protocol_); }

void BsplSemantics::write_to_journal(monitor::Encoder& journal, const monitor::Record& record) {
  journal.number(files_.number() + 1);
  write_record(journal, record, slots_);
}

/// While `take_one` has a record, its file is the current one.
void BsplSemantics::replay(monitor::Decoder journal,
                           llvm::function_ref<void(const monitor::Record&)> take_one) {
  const std::size_t open_file = files_.number();
  monitor::Record record{.cells = IdVector<monitor::SlotId, monitor::Cell>(slot_count_)};
  while (!journal.is_done()) {
    const std::uint64_t file = journal.below(files_.count() + 1);
    journal.require(file > 0);
    files_.select(file - 1);
    read_record(journal, record, slots_);
    take_one(record);
    files_.select(open_file);
  }
}

void BsplSemantics::save(monitor::Encoder& out) {
  out.text(journal_.bytes());
  loop_.totals().save(out);
  if (!has_groups_) return;
  loop_.lifetimes().save(out);
  std::vector<monitor::Digest> sent;
  for (const SchemaId id : protocol_.schemas.ids()) {
    if (validator_.is_ever_sent(id))
      sent.push_back(digest_of_schema(protocol_, protocol_.schemas[id]));
  }
  out.number(sent.size());
  for (const monitor::Digest each : sent) out.number(each);
  out.number(open_groups_.size() + finished_groups_.size());
  for (const EnactmentGroup& group : llvm::concat<EnactmentGroup>(open_groups_, finished_groups_)) {
    out.flag(group.is_finished);
    group.times.save(out);
    out.time(group.handle.first);
    out.number(group.handle.second);
    out.text(group.journal.bytes());
    save_entries(group, out);
  }
}

void BsplSemantics::restore(monitor::Decoder& in) {
  for (std::size_t left = in.format() < 2 ? in.count() : 0; left > 0; --left)
    files_.open(std::string(in.text()), /*goes_on=*/false);
  replay({in.text(), in.name(), in.format()}, [&](const monitor::Record& record) {
    write_to_journal(journal_, record);
    const Verdict verdict = validator_.validate(record, files_.name());
    apply(record, verdict).has_violated |= verdict.is_violation();
  });
  loop_.totals().restore(in);
  if (has_groups_) restore_groups(in);
}

void BsplSemantics::restore_groups(monitor::Decoder& in) {
  in.require(validator_.store().entries().empty());
  loop_.lifetimes().restore(in);
  for (std::size_t left = in.count(); left > 0; --left) {
    const monitor::Digest sent = in.number();
    for (const SchemaId id : protocol_.schemas.ids()) {
      if (digest_of_schema(protocol_, protocol_.schemas[id]) == sent) validator_.note_sent(id);
    }
  }
  for (std::size_t left = in.count(); left > 0; --left) {
    EnactmentGroup& group = add_group(/*is_finished=*/in.flag());
    group.times = monitor::Lifetime::Times::restored(in);
    in.require(group.times.stated.position <= files_.end());
    group.handle = {in.time(), in.number()};
    loop_.lifetimes().restore(group);
    group.journal.bytes() = in.text();
    restore_entries(group, in);
  }
}

/// Writes what the journal does not tell: the order of the group's enactments, and what refused
/// records and resends have left in them.
void BsplSemantics::save_entries(const EnactmentGroup& group, monitor::Encoder& out) const {
  for (const Enactment* each : group.entries) {
    if (validator_.store().is_pair(*each)) continue;
    out.flag(true);
    write_key(out, validator_.plan(), *each);
    out.flag(each->is_conversation);
    out.flag(each->has_violated);
    out.number(each->file);
    out.number(each->line);
  }
  out.flag(false);
}

/// Puts a group into the store, from what `save_entries` wrote and from its journal.
void BsplSemantics::restore_entries(EnactmentGroup& group, monitor::Decoder& in) {
  EmissionStore& store = validator_.store();
  while (in.flag()) {
    const auto [level, key] = read_key(in, validator_.plan());
    in.require(store.find(level, key) == nullptr);
    Enactment& added = store.add(level, key);
    added.is_conversation = in.flag();
    added.has_violated = in.flag();
    added.file = static_cast<std::uint32_t>(in.below(files_.count()));
    added.line = in.number();
  }
  group.entries.clear();
  group.emission_count = 0;
  replay({group.journal.bytes(), in.name()}, [&](const monitor::Record& record) {
    in.require(validator_.validate(record, files_.name(), /*was_accepted=*/true).is_new_emission());
    validator_.commit();
    ++group.emission_count;
  });
  adopt_new_entries(group);
  in.require(llvm::all_of(group.entries, [](const Enactment* each) {
    return each->is_conversation || each->history.size() > 0;
  }));
}

/// Empties the store, and puts the groups back. The next time is four events later for each
/// emission that is put back, which bounds both the garbage and the share of the time spent here.
void BsplSemantics::compact() {
  constexpr std::size_t least_period = 2048;
  constexpr std::size_t events_per_emission = 4;
  auto groups = llvm::concat<EnactmentGroup>(open_groups_, finished_groups_);
  monitor::Encoder saved;
  for (const EnactmentGroup& group : groups) save_entries(group, saved);
  validator_.clear();
  adopted_count_ = 0;
  events_until_compaction_ = least_period;
  monitor::Decoder in(saved.bytes(), "in memory");
  for (EnactmentGroup& group : groups) {
    restore_entries(group, in);
    events_until_compaction_ += events_per_emission * (1 + group.emission_count);
  }
}

}  // namespace gtc::bspl
