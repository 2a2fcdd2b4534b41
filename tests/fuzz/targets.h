// The fuzz targets, one for each parser that is gtc's own. A target must come to an end, without a
// crash or a failed assertion, whatever its input. `scripts/fuzz` runs one under libFuzzer, and the
// tests replay the seeds.
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace gtc::fuzz {

/// The first line has words that choose options, and the rest is a log. These return whether the
/// input got past the parser, so that a test can tell that a seed is of use.
bool read_log(std::string_view input);
/// The first line is a `--time-format`, and each further one a time.
bool read_times(std::string_view input);
/// The lines are a `--map`, a `--regex` and a record.
bool read_template(std::string_view input);
/// A checkpoint of one of the specs in tests/checkpoints. Its checksum is made right.
bool restore_checkpoint(std::string_view input);
/// A byte that chooses a generated monitor, and bytes that change one of its saved states.
bool restore_saved_state(std::string_view input);

using Target = bool (*)(std::string_view);

inline constexpr std::array<std::pair<std::string_view, Target>, 5> targets{
    {{"logs", read_log},
     {"times", read_times},
     {"templates", read_template},
     {"checkpoints", restore_checkpoint},
     {"saved_states", restore_saved_state}}};

}  // namespace gtc::fuzz
