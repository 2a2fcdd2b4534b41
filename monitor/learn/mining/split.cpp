#include "monitor/learn/mining/split.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace gtc::learn {
namespace {

double log2_of_factorial(std::size_t number) {
  return std::lgamma(static_cast<double>(number) + 1) / std::numbers::ln2;
}

class Splitter {
 public:
  explicit Splitter(const Cut& cut)
      : cut_(cut),
        pieces_(cut.parts.size()),
        result_{std::vector<Variants>(cut.repeats() ? 1 : cut.parts.size())} {
    for (std::size_t part = 0; part < cut.parts.size(); ++part) {
      for (const Activity each : members_of(cut.parts[part])) part_of_[each] = part;
    }
  }

  void add(const Variant& variant) {
    if (!fits(variant.trace)) {
      result_.misfits.add(variant.trace, variant.count);
      return;
    }
    result_.bits += static_cast<double>(variant.count) * add_pieces(variant);
  }

  SplitLog take() { return std::move(result_); }

 private:
  bool fits(Activities trace) const {
    const std::size_t first = part_of_[trace.front()];
    if (cut_.kind == Cut::Kind::choice)
      return llvm::all_of(trace, [&](Activity each) { return part_of_[each] == first; });
    if (cut_.kind == Cut::Kind::sequence)
      return llvm::is_sorted(trace,
                             [&](Activity a, Activity b) { return part_of_[a] < part_of_[b]; });
    return cut_.kind != Cut::Kind::loop || (first == 0 && part_of_[trace.back()] == 0);
  }

  /// This and the next three return the bits for one occurrence of the trace.
  double add_pieces(const Variant& variant) {
    if (cut_.repeats()) return add_rounds(variant);
    if (cut_.kind == Cut::Kind::loop) return add_runs(variant);
    if (cut_.kind != Cut::Kind::choice) return add_projections(variant);
    result_.logs[part_of_[variant.trace.front()]].add(variant.trace, variant.count);
    return std::log2(static_cast<double>(cut_.parts.size()));
  }

  double add_projections(const Variant& variant) {
    for (const Activity each : variant.trace) pieces_[part_of_[each]].push_back(each);
    const bool is_fork = cut_.kind == Cut::Kind::fork;
    // A fork has to say which of the interleavings of the pieces the trace is.
    double bits = is_fork ? log2_of_factorial(variant.trace.size()) : 0;
    for (std::size_t part = 0; part < pieces_.size(); ++part) {
      result_.logs[part].add(pieces_[part], variant.count);
      if (is_fork) bits -= log2_of_factorial(pieces_[part].size());
      pieces_[part].clear();
    }
    return bits;
  }

  double add_runs(const Variant& variant) {
    double bodies = 0;
    for (Activities rest = variant.trace; !rest.empty();) {
      const std::size_t part = part_of_[rest.front()];
      const Activities run = rest.take_while([&](Activity each) { return part_of_[each] == part; });
      result_.logs[part].add(run, variant.count);
      rest = rest.drop_front(run.size());
      if (part == 0) ++bodies;
    }
    return bodies;
  }

  double add_rounds(const Variant& variant) {
    double rounds = 0;
    for (Activities rest = variant.trace; !rest.empty();) {
      ++rounds;
      const std::size_t length = length_of_round(rest);
      result_.logs.front().add(rest.take_front(length), variant.count);
      rest = rest.drop_front(length);
    }
    return rounds;
  }

  /// Plain rounds have one part, and so are a case of the forked ones.
  std::size_t length_of_round(Activities trace) const {
    ActivitySet ended_parts;
    std::size_t ended = 0;
    for (std::size_t length = 0; length < trace.size(); ++length) {
      const Activity next = trace[length];
      if (ended == cut_.parts.size() && cut_.starts[next]) return length;
      const bool ends = cut_.ends[next];
      if (ended_parts[part_of_[next]] != ends) ended = ends ? ended + 1 : ended - 1;
      ended_parts[part_of_[next]] = ends;
    }
    return trace.size();
  }

  const Cut& cut_;
  std::array<std::size_t, max_activities> part_of_{};
  std::vector<ActivityList> pieces_;
  SplitLog result_;
};

}  // namespace

SplitLog split(const Variants& log, const Cut& cut) {
  Splitter splitter(cut);
  for (const Variant& variant : log) splitter.add(variant);
  return splitter.take();
}

}  // namespace gtc::learn
