// `--each`, with and without `--reuse-keys`, against a reference that keeps every id.
#include "monitor/conversations/slices.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <random>
#include <set>

#include "monitor/conversations/saved.h"
#include "tests/monitor/monitoring.h"
#include "tests/reference/slices.h"
#include "tests/support/property.h"

namespace gtc::test {
namespace {

using reference::Index;

/// Random specs seldom have a loop that runs beside the rest. This one has a part in the messages
/// 0 to 2, beside a loop in the messages 3 and 4. Message 5 is a timeout.
reference::Spec spec_with_a_loop(std::mt19937& random) {
  using reference::Type;
  using enum Type::Kind;
  const auto m = [](Index number) { return Type{message, {}, number}; };
  const auto then = [](const Type& a, const Type& b) { return Type{sequence, {a, b}}; };
  const auto any = [](const Type& body) { return Type{star, {body}}; };
  const auto some_below = [&](Index end) {
    return std::set<Index>{random() % end, random() % end};
  };
  const auto seconds = [&] { return static_cast<int>(1 + (random() % 4)); };
  const std::array parts{then(m(0), m(1)),
                         any(then(m(0), m(1))),
                         any(then(m(0), then(any(m(2)), m(1)))),
                         then(any(m(2)), then(m(0), m(1))),
                         then(any(then(m(0), m(1))), m(2)),
                         then(m(2), {choice, {m(0), {}}}),
                         then(m(0), {choice, {m(1), m(5)}})};
  const std::array loops{any(m(3)), any(then(m(3), m(4))), any({choice, {m(3), m(5)}}),
                         then(m(4), any(m(3))), Type{}};
  reference::Spec spec;
  for (const char* label : {"a", "b", "c", "d", "e"}) spec.messages.push_back({{label}});
  spec.messages.emplace_back();
  spec.timers.push_back({seconds(), some_below(5), 5});
  if (random() % 3 != 0) spec.timers.push_back({seconds(), some_below(6), {}, some_below(6)});
  spec.definitions = {
      {fork, {parts.at(random() % parts.size()), loops.at(random() % loops.size())}}};
  return spec;
}

/// The slices of one conversation, which can be taken through a checkpoint at any time.
class RealSlices {
 public:
  RealSlices(const std::string& spec, bool reuses_keys, std::size_t most_remembered)
      : monitoring_(spec),
        clock_(monitoring_.dfa),
        reuses_keys_(reuses_keys),
        most_remembered_(most_remembered),
        slices_(make()) {}

  bool step(const std::string& id, Index symbol) {
    const gt::Reason reason = slices_
                                  ->step(id, {++position_, id_at<SymbolId>(symbol)}, {},
                                         [&](const monitor::Firing& firing) { hear(firing); })
                                  .reason;
    is_undecided = is_undecided || reason == gt::Reason::overflow;
    return reason == gt::Reason::accepted;
  }

  void advance(int second) {
    slices_->advance(std::chrono::seconds(second), position_,
                     [&](const monitor::Firing& firing) { hear(firing); });
    RC_ASSERT(slices_->next_due().value_or(Duration::max()) >= std::chrono::seconds(second));
  }

  std::set<std::string> unended() const {
    std::set<std::string> ids;
    for (const monitor::RunState& run : slices_->unended()) ids.emplace(run.slice);
    if (slices_->may_not_end()) ids.emplace();
    return ids;
  }

  void restart() {
    const monitor::Numbering numbering = monitor::number_program(*monitoring_.program);
    monitor::Encoder out;
    monitor::Saver saver(*monitoring_.program, numbering, out);
    slices_->save(saver);
    slices_ = make();
    monitor::Decoder in(out.bytes(), "checkpoint");
    monitor::Loader loader(monitoring_.dfa, numbering, in);
    slices_->restore(loader);
    RC_ASSERT(in.is_done());
  }

  reference::Misses misses;
  bool is_undecided = false;

 private:
  std::unique_ptr<monitor::Slices> make() {
    monitor::LazyDfa& dfa = monitoring_.dfa;
    return std::make_unique<monitor::Slices>(dfa, clock_, dfa.start(), reuses_keys_, Duration(),
                                             most_remembered_);
  }

  void hear(const monitor::Firing& firing) {
    is_undecided = is_undecided || firing.reason == gt::Reason::overflow;
    if (firing.reason == gt::Reason::deadline)
      misses.emplace(firing.run.slice, index(firing.timer));
  }

  Monitoring monitoring_;
  monitor::Clock clock_;
  bool reuses_keys_;
  std::size_t most_remembered_;
  monitor::LogLine position_ = 0;
  std::unique_ptr<monitor::Slices> slices_;
};

/// Gives the same random events to the real slices and to the reference.
class SliceComparison {
 public:
  /// The last two have `--reuse-keys`. In the last, a shared run remembers only one of its ids.
  enum class Mode : std::uint8_t { keeping, reusing, forgetting };

  SliceComparison(const reference::Spec& spec, Mode mode, std::mt19937& random)
      : spec_(spec),
        symbols_(all_symbols(spec)),
        mode_(mode),
        random_(random),
        naive_(spec, mode != Mode::keeping),
        real_(to_text(spec), mode != Mode::keeping, mode == Mode::forgetting ? 1 : 10) {}

  void run() {
    const std::size_t restart = random_() % length;
    for (std::size_t i = 0; i < length; ++i) {
      if (i == restart) real_.restart();
      second_ += static_cast<int>(random_() % 3 == 0 ? random_() % 4 : 0);
      naive_.advance(second_);
      if (!compare_after_time() || !step() || !compare_after_time()) return;
    }
  }

 private:
  static constexpr std::size_t length = 20;

  /// Mostly one that the run of `id` or a new run allows.
  Index choose_symbol(const std::string& id) {
    const reference::Run* run = naive_.run_of(random_() % 4 == 0 ? "new" : id);
    const std::vector<Index> allowed =
        run != nullptr ? run->expected(symbols_) : std::vector<Index>();
    return allowed.empty() || random_() % 8 == 0 ? random_() % symbols_.size()
                                                 : allowed[random_() % allowed.size()];
  }

  /// Returns false if the two cannot be compared any further.
  bool step() {
    const std::string some_id = std::to_string(random_() % 3);
    const Index symbol = choose_symbol(some_id);
    const std::string id = random_() % 4 == 0 || *symbols_[symbol].begin() >= 3 ? "" : some_id;
    return spec_.messages[*symbols_[symbol].begin()].labels.empty() ||
           step(random_() % 8 == 0 ? some_id : id, symbol);
  }

  bool step(const std::string& id, Index symbol) {
    // A forgotten id comes back as a new one, even with an event of the loop that it had left.
    if (mode_ == Mode::forgetting && naive_.run_of("new") != nullptr &&
        naive_.run_of(id)->key() != naive_.run_of("new")->key() &&
        llvm::is_contained(naive_.run_of(id)->expected(symbols_), symbol) && naive_.is_complete(id))
      return false;
    RC_LOG() << "second " << second_ << ", id " << id << ": m" << *symbols_[symbol].begin() << '\n';
    const bool is_expected = naive_.step(id, symbols_[symbol]);
    const bool is_accepted = real_.step(id, symbol);
    if (!can_compare()) return false;
    RC_ASSERT(is_accepted == is_expected);
    return true;
  }

  bool can_compare() const {
    RC_ASSERT(!real_.is_undecided || mode_ == Mode::forgetting || naive_.is_large());
    return !real_.is_undecided && !naive_.is_large();
  }

  bool compare_after_time() {
    if (naive_.is_large()) return false;
    real_.advance(second_);
    if (!can_compare()) return false;
    compare_misses(std::exchange(real_.misses, {}), naive_.take_misses());
    compare_endings(real_.unended(), naive_.unended());
    return true;
  }

  /// The ids that share a run may have one finding between them, which names none. A new id does
  /// not repeat that finding.
  void compare_misses(const reference::Misses& found, const reference::Misses& expected) {
    if (mode_ == Mode::keeping) RC_ASSERT(found == expected);
    for (const auto& miss : expected) missed_.insert(miss.second);
    for (const auto& miss : found) {
      if (miss.first.empty()) missed_by_many_.insert(miss.second);
      if (mode_ == Mode::forgetting) {
        RC_ASSERT(missed_.contains(miss.second));
      } else if (miss.first.empty()) {
        RC_ASSERT(llvm::is_contained(llvm::make_second_range(expected), miss.second));
      } else {
        RC_ASSERT(found.count(miss) <= expected.count(miss));
      }
    }
    for (const auto& miss : expected)
      RC_ASSERT(found.count(miss) >= expected.count(miss) || missed_by_many_.contains(miss.second));
  }

  void compare_endings(const std::set<std::string>& found,
                       const std::set<std::string>& expected) const {
    if (mode_ == Mode::keeping || !found.contains("")) {
      RC_ASSERT(found == expected);
      return;
    }
    RC_ASSERT(!expected.empty() || mode_ == Mode::forgetting);
    for (const std::string& id : found) RC_ASSERT(id.empty() || expected.contains(id));
  }

  const reference::Spec& spec_;
  std::vector<reference::Symbol> symbols_;
  Mode mode_;
  std::mt19937& random_;
  reference::Slices naive_;
  RealSlices real_;
  int second_ = 0;
  std::set<Index> missed_;
  std::set<Index> missed_by_many_;
};

TEST_CASE("slices agree with a run for each id") {
  for_random_tapes("whether ids are kept, used again or forgotten", [](const Tape& tape) {
    std::seed_seq seed(tape.begin(), tape.end());
    std::mt19937 random(seed);
    const auto mode = static_cast<SliceComparison::Mode>(random() % 3);
    reference::Spec spec =
        random() % 2 == 0 ? reference::spec_from(tape) : spec_with_a_loop(random);
    spec.padding = 0;
    RC_LOG() << to_text(spec) << "mode " << static_cast<int>(mode) << '\n';
    RC_PRE(reference::Types(spec).is_contractive());
    SliceComparison(spec, mode, random).run();
  });
}

}  // namespace
}  // namespace gtc::test
