#include "monitor/testing/shorten.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "monitor/testing/crossing.h"

namespace gtc::testing {
namespace {

/// Exchanges of up to this many moves are cut out wherever they start.
constexpr std::size_t short_stretch = 3;

std::size_t next_stretch(std::size_t count) {
  return count > short_stretch ? std::max(count / 2, short_stretch) : count - 1;
}

std::size_t stride_of(std::size_t count) { return count > short_stretch ? count : 1; }

bool has_used_patience(const Transcript& run, const Options& options) {
  const auto is_long = [&](const Move& move) { return move.pause >= options.patience; };
  return run.ending.kind == Ending::Kind::hang || run.ending.kind == Ending::Kind::undecided ||
         (!run.ending.is_failure() && llvm::any_of(run.moves, is_long));
}

}  // namespace

void shorten(const Context& context, Transcript& failed) {
  std::size_t runs = 0;
  std::size_t hangs = 0;
  const auto cuts = [&](std::size_t first, std::size_t count) {
    if (runs++ >= most_shortening_runs || hangs >= most_hanging_runs) return false;
    Script script = failed.moves;
    const auto start = script.begin() + static_cast<std::ptrdiff_t>(first);
    script.erase(start, start + static_cast<std::ptrdiff_t>(count));
    Transcript tried = replay(context, script);
    if (has_used_patience(tried, context.options)) ++hangs;
    // A run may add moves of its own at its end.
    if (!tried.ending.is_like(failed.ending) || tried.moves.size() >= failed.moves.size() ||
        (may_have_crossed(context.tracker, tried) && !may_have_crossed(context.tracker, failed)))
      return false;
    failed = std::move(tried);
    return true;
  };
  for (bool has_cut = true; has_cut;) {
    has_cut = false;
    // The last move is mostly the one that matters, so the first try has that alone.
    for (std::size_t count = std::max<std::size_t>(failed.moves.size(), 2) - 1; count > 0;
         count = next_stretch(count)) {
      for (std::size_t first = 0; first + count <= failed.moves.size();) {
        if (cuts(first, count)) {
          has_cut = true;
        } else {
          first += stride_of(count);
        }
      }
    }
  }
}

}  // namespace gtc::testing
