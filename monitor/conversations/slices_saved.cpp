// The part of Slices that writes and reads a checkpoint. See Note [Checkpoints].
#include "monitor/conversations/saved.h"
#include "monitor/conversations/slices.h"

namespace gtc::monitor {
namespace {

void save_shared_runs(const SharedRuns& shared, Saver& saver) {
  Encoder& out = saver.out();
  out.number(shared.runs().size());
  for (const SharedRun& run : shared.runs()) {
    saver.state(run.state);
    saver.timers(run.timers);
    out.flag(run.is_like_new);
    out.flag(run.has_forgotten);
    out.flag(run.is_presumed);
    out.number(run.size);
    for (const SharedValue& member : run.members) {
      out.text(member.value);
      if (!run.is_like_new) saver.history(member.history);
    }
  }
}

void restore_shared_runs(SharedRuns& shared, Loader& loader) {
  Decoder& in = loader.in();
  for (std::size_t runs = in.count(); runs > 0; --runs) {
    shared.runs().push_back({loader.state(), loader.timers(), in.flag(), in.flag(), in.flag()});
    SharedRun& run = shared.runs().back();
    for (std::size_t left = in.count(); left > 0; --left) {
      const std::string_view value = in.text();
      in.require(shared.find(value) == nullptr);
      shared.join(run, value, run.is_like_new ? History() : loader.history());
    }
  }
}

}  // namespace

void Slices::save(Saver& saver) const {
  Encoder& out = saver.out();
  saver.state(unstarted_);
  saver.timers(unstarted_timers_);
  saver.history(unstarted_history_);
  out.number(unstarted_misses_.size());
  for (const Firing& miss : unstarted_misses_) {
    out.number(index(miss.timer));
    saver.entry(miss.event);
    out.time(miss.due);
    out.time_if_any(miss.waited);
    saver.state(miss.run.state);
  }
  out.flag(is_unstarted_real_);
  out.flag(values_end_singly_);
  out.number(groups_.size());
  for (const auto& [key, group] : groups_) {
    saver.state(group.state);
    out.number(group.size);
    for (const Slice& slice : group.members) {
      out.text(slice.value);
      saver.history(slice.history);
      saver.timers(slice.timers);
      saver.timer_handle(slice.handle);
    }
  }
  save_shared_runs(shared_, saver);
}

void Slices::restore(Loader& loader) {
  Decoder& in = loader.in();
  unstarted_ = loader.state();
  unstarted_timers_ = loader.timers();
  unstarted_history_ = loader.history();
  for (std::size_t left = in.count(); left > 0; --left) {
    unstarted_misses_.push_back({gt::Reason::deadline,
                                 id_at<TimerId>(in.below(unstarted_timers_.dues.size())),
                                 loader.entry(),
                                 in.time(),
                                 in.time_if_any(),
                                 {loader.state()}});
  }
  is_unstarted_real_ = in.flag();
  if (in.format() >= 2) {
    values_end_singly_ = in.flag();
  } else if (in.flag()) {
    // Format 1 says only that some values were forgotten for being no different from new ones.
    shared_.runs().push_back({unstarted_, unstarted_timers_, /*is_like_new=*/true,
                              /*has_forgotten=*/true, /*is_presumed=*/true});
    is_unstarted_real_ = false;
  }
  for (std::size_t groups = in.count(); groups > 0; --groups) {
    const State state = loader.state();
    for (std::size_t left = in.count(); left > 0; --left) {
      const auto [entry, is_new] = slices_.try_emplace(in.text());
      in.require(is_new);
      Slice& slice = entry->second;
      slice.value = entry->first();
      slice.history = loader.history();
      slice.timers = loader.timers();
      slice.handle = loader.timer_handle();
      queue_.restore(slice, slice.handle);
      join_group(slice, state);
    }
  }
  if (in.format() >= 2) restore_shared_runs(shared_, loader);
}

}  // namespace gtc::monitor
