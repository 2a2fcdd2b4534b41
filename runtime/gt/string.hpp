// A string variable of a monitor that never allocates.
#ifndef GT_V1_STRING_HPP
#define GT_V1_STRING_HPP

#include <cstddef>
#include <string_view>

namespace gt {
inline namespace v1 {

/// Up to `capacity` bytes, held in place.
template <std::size_t capacity>
class String {
 public:
  constexpr String() = default;
  /// It keeps what fits.
  constexpr explicit String(std::string_view text) {
    for (const char c : text.substr(0, capacity)) push_back(c);
  }

  constexpr std::string_view view() const { return {bytes_, size_}; }
  constexpr operator std::string_view() const { return view(); }

  /// There must be room.
  constexpr void push_back(char c) { bytes_[size_++] = c; }

  friend constexpr bool operator==(const String& a, std::string_view b) { return a.view() == b; }
  friend constexpr bool operator!=(const String& a, std::string_view b) { return a.view() != b; }

 private:
  std::size_t size_ = 0;
  char bytes_[capacity] = {};
};

}  // namespace v1
}  // namespace gt

#endif
