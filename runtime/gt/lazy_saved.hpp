// Saving a lazy monitor's state as bytes, and restoring it, on any machine and in any later
// release.
#ifndef GT_V2_LAZY_SAVED_HPP
#define GT_V2_LAZY_SAVED_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/gt/lazy.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Saved states]
//
// All numbers are little-endian, and take 4 bytes except those marked (8). A protocol without data
// is saved in format 2:
//
//   state        format, number of alternatives, fingerprint (8), alternative...
//   alternative  word of the DCS (8)..., process
//   process      length of the sequence, part...
//   part         count (8), then 0 and a point, or a number of branches and branch..., or catch
//   branch       count (8), process
//   catch        0xFFFFFFFF, the handler's point, the point after it, process
//
// A protocol with data is saved in format 3, which differs in its alternatives:
//
//   alternative  a size (8), a state of that size in format 2 with just this alternative, value...
//   value        a bool, an int or a float (8); or the length of a string (8) and its bytes
//
// A protocol with collections is saved in format 5, in which each alternative goes on with them:
//
//   collection   its size (8), and the values of each row: a list's in order, and others ascending
template <class Program>
inline constexpr std::uint32_t lazy_saved_format =
    uses_collections<Program> ? 5 : 2 + unsigned{uses_data<Program>};
inline constexpr std::uint32_t saved_catch = 0xFFFFFFFF;

using Bytes = std::vector<std::uint8_t>;

inline void put(Bytes& bytes, std::uint64_t number, unsigned size = 4) {
  for (unsigned i = 0; i < size; ++i) bytes.push_back(static_cast<std::uint8_t>(number >> (8 * i)));
}

inline void put(Bytes& bytes, const Process& process) {
  std::vector<ProcessPart> parts;
  const Process* last = &process;
  for (; is_sequence(*last); last = &last->node->rest) parts.push_back(last->node->parts.front());
  if (!last->is_finished()) parts.push_back({*last, 1});
  put(bytes, parts.size());
  for (const auto& [part, count] : parts) {
    put(bytes, count, 8);
    if (!part.node) {
      put(bytes, 0);
      put(bytes, part.point);
    } else if (is_fork(part)) {
      put(bytes, part.node->parts.size());
      for (const ProcessPart& branch : part.node->parts) {
        put(bytes, branch.count, 8);
        put(bytes, branch.process);
      }
    } else {
      for (const std::uint32_t number : {saved_catch, part.node->handler, part.node->rest.point})
        put(bytes, number);
      put(bytes, part.node->parts.front().process);
    }
  }
}

/// The bytes of `states`, followed by `room` more for the caller to fill.
template <std::size_t room = 0, class Program = NoData>
Bytes save(const LazyTables& tables, std::uint64_t fingerprint, const Alternatives& states,
           const Program& program = {}) {
  GT_V2_ASSERT(std::is_sorted(states.begin(), states.end(), has_lower_hash) &&
               "the alternatives are normalized, so that equal sets give equal bytes");
  Bytes bytes;
  put(bytes, lazy_saved_format<Program>);
  put(bytes, states.size());
  put(bytes, fingerprint, 8);
  for (const Alternative& state : states) {
    if constexpr (uses_data<Program>) {
      put_with_values(bytes, tables, fingerprint, state, program);
    } else {
      for (std::uint32_t i = 0; i < tables.store_words; ++i) put(bytes, state.store[i], 8);
      put(bytes, state.type);
    }
  }
  bytes.resize(bytes.size() + room);
  return bytes;
}

/// Reads the parts of a saved state, which may be damaged. At the first fault, such as a point that
/// does not exist or a read past the end, it becomes invalid, and from then on it reads zeros.
class SavedReader {
 public:
  SavedReader(const LazyTables& tables, const std::uint8_t* bytes, std::size_t size)
      : tables_(tables), bytes_(bytes), size_(size) {}

  /// Makes the reader invalid unless `condition` holds. Returns whether it is still valid.
  bool require(bool condition) { return is_valid_ = is_valid_ && condition; }
  bool is_valid() const { return is_valid_; }
  bool has_read_all() const { return is_valid_ && next_ == size_; }

  std::uint64_t get(unsigned size = 4) {
    std::uint64_t number = 0;
    if (!require(size <= size_ - next_)) return number;
    for (unsigned i = 0; i < size; ++i) number |= std::uint64_t{bytes_[next_++]} << (8 * i);
    return number;
  }

  /// Reads a length in 8 bytes, and that many bytes.
  std::string_view get_text() {
    const std::uint64_t length = get(8);
    const auto size = static_cast<std::size_t>(require(length <= size_ - next_) ? length : 0);
    return {reinterpret_cast<const char*>(bytes_ + std::exchange(next_, next_ + size)), size};
  }

  /// Reads an alternative in format 2.
  Alternative get_alternative() {
    Alternative state;
    for (std::uint32_t i = 0; i < tables_.store_words; ++i) state.store.push_back(get(8));
    state.type = process(0);
    return state;
  }

 private:
  Process process(std::uint32_t depth) {
    std::vector<ProcessPart> parts;
    for (std::uint64_t length = get(); length > 0 && is_valid_; --length) {
      const std::uint64_t count = get(8);
      parts.push_back({part(depth), count});
      require(count > 0 && !parts.back().process.is_finished() &&
              !is_sequence(parts.back().process));
    }
    Process result;
    for (; !parts.empty() && is_valid_; parts.pop_back())
      result = prepend(tables_, std::move(parts.back()), std::move(result));
    return result;
  }

  std::uint32_t point() {
    const std::uint64_t number = get();
    return require(number < tables_.point_count) ? static_cast<std::uint32_t>(number) : 0;
  }

  Process part(std::uint32_t depth) {
    std::uint64_t width = get();
    if (width == 0) return {point()};
    if (width == saved_catch && require(depth < max_fork_depth)) {
      const std::uint32_t handler = point();
      const std::uint32_t after = point();
      const Process body = process(depth + 1);
      return body.is_finished() ? body : make_catch(tables_, body, handler, after);
    }
    std::vector<ProcessPart> branches;
    for (; width > 0 && require(depth < max_fork_depth); --width) {
      const std::uint64_t count = get(8);
      branches.push_back({process(depth + 1), count});
    }
    return make_fork(tables_, std::move(branches));
  }

  const LazyTables& tables_;
  const std::uint8_t* bytes_;
  std::size_t size_;
  std::size_t next_ = 0;
  bool is_valid_ = true;
};

/// Sets `states` and returns true if the bytes are a saved state of this protocol.
template <class Program = NoData>
bool restore(const LazyTables& tables, const std::uint8_t* saved, std::size_t size,
             std::uint64_t fingerprint, Alternatives& states, const Program& program = {}) {
  SavedReader reader(tables, saved, size);
  reader.require(reader.get() == lazy_saved_format<Program>);
  std::uint64_t count = reader.get();
  reader.require(reader.get(8) == fingerprint && (count > 0 || uses_data<Program>));
  Alternatives read;
  for (; count > 0 && reader.is_valid(); --count) {
    if constexpr (uses_data<Program>) {
      read.push_back(get_with_values(reader, tables, fingerprint, program));
    } else {
      read.push_back(reader.get_alternative());
    }
  }
  if (!reader.has_read_all()) return false;
  normalize(read);
  states = std::move(read);
  return true;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
