// The part of Slices that writes and reads a checkpoint. See Note [Checkpoints].
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "monitor/conversations/saved.h"
#include "monitor/conversations/slices.h"

namespace gtc::monitor {

/// Each slice is written with all its timers, so a checkpoint does not say which are common. The
/// serial number of its timer handle is that of its arrival.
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
    saver.duration_and_keys(miss);
  }
  out.flag(is_unstarted_real_);
  out.flag(values_end_singly_);
  out.number(groups_.size());
  for (const auto& [key, group] : groups_) {
    saver.state(group.state);
    out.number(group.members.size());
    for (const Slice& slice : group.members) {
      const Timers timers = timers_of(slice);
      out.text(table_.value_of(slice));
      saver.history(slice.history);
      saver.timers(timers);
      saver.timer_handle(
          {clock_.next_due(timers, group.state).value_or(Duration()), slice.arrival});
    }
  }
  out.number(shared_.size());
  for (const SliceGroup& run : shared_) {
    saver.state(run.state);
    saver.timers(run.timers);
    for (const bool flag : {run.is_like_new, run.has_forgotten, run.is_presumed}) out.flag(flag);
    out.number(run.members.size());
    for (const Slice& slice : run.members) {
      out.text(table_.value_of(slice));
      if (!run.is_like_new) saver.history(slice.history);
    }
  }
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
    loader.duration_and_keys(unstarted_misses_.back());
  }
  is_unstarted_real_ = in.flag();
  if (in.format() >= 2) {
    values_end_singly_ = in.flag();
  } else if (in.flag()) {
    // Format 1 says only that some values were forgotten for being no different from new ones.
    shared_.push_back({unstarted_, unstarted_timers_, /*is_shared=*/true, /*is_like_new=*/true,
                       /*has_forgotten=*/true, /*is_presumed=*/true});
    is_unstarted_real_ = false;
  }
  const auto add_slice = [&]() -> Slice& {
    const std::string_view value = in.text();
    in.require(table_.find(value) == nullptr);
    return table_.add(value);
  };
  const auto read_timers = [&] {
    Timers timers = loader.timers();
    in.require(timers.dues.size() == clock_.start({}).dues.size());
    return timers;
  };
  for (std::size_t groups = in.count(); groups > 0; --groups) {
    const State state = loader.state();
    for (std::size_t left = in.count(); left > 0; --left) {
      Slice& slice = add_slice();
      slice.history = loader.history();
      slice.timers = read_timers();
      const std::uint64_t arrival = loader.timer_handle().second;
      arrivals_ = std::max(arrivals_, arrival);
      join(slice, state, arrival);
    }
  }
  for (std::size_t runs = in.format() >= 2 ? in.count() : 0; runs > 0; --runs) {
    shared_.push_back(
        {loader.state(), read_timers(), /*is_shared=*/true, in.flag(), in.flag(), in.flag()});
    SliceGroup& run = shared_.back();
    for (std::size_t left = in.count(); left > 0; --left) {
      Slice& slice = add_slice();
      if (!run.is_like_new) slice.history = loader.history();
      run.add(slice, ++arrivals_);
    }
  }
}

}  // namespace gtc::monitor
