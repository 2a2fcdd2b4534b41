// The type of a string variable in a table monitor, which must not allocate.
#ifndef GT_V2_STRING_HPP
#define GT_V2_STRING_HPP

#include <cstddef>
#include <string_view>

namespace gt {
inline namespace v2 {

/// A string of up to `capacity` bytes, which are stored in the object itself.
template <std::size_t capacity>
class String {
 public:
  constexpr String() = default;
  /// Copies the first `capacity` bytes of `text`.
  constexpr explicit String(std::string_view text) {
    for (const char c : text.substr(0, capacity)) push_back(c);
  }

  constexpr std::string_view view() const { return {bytes_, size_}; }
  constexpr operator std::string_view() const { return view(); }

  /// Appends `c`, unless the string is full.
  constexpr void push_back(char c) {
    if (size_ < capacity) bytes_[size_++] = c;
  }

  friend constexpr bool operator==(const String& a, const String& b) {
    return a.view() == b.view();
  }
  friend constexpr bool operator==(const String& a, std::string_view b) { return a.view() == b; }
  friend constexpr bool operator==(std::string_view a, const String& b) { return a == b.view(); }
  friend constexpr bool operator!=(const String& a, const String& b) { return !(a == b); }
  friend constexpr bool operator!=(const String& a, std::string_view b) { return !(a == b); }
  friend constexpr bool operator!=(std::string_view a, const String& b) { return !(a == b); }

  template <class Stream>
  friend Stream& operator<<(Stream& out, const String& text) {
    return out << text.view();
  }

 private:
  std::size_t size_ = 0;
  char bytes_[capacity] = {};
};

}  // namespace v2
}  // namespace gt

#endif
