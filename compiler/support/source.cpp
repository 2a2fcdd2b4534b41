#include "compiler/support/source.h"

#include <llvm/Support/Path.h>

#include <algorithm>
#include <utility>

#include "compiler/support/text.h"

namespace gtc {

void Translation::add(std::string_view text, Span origin, bool is_copy) {
  if (text.empty()) return;
  pieces_.push_back({static_cast<std::uint32_t>(text_.size()), origin, is_copy});
  text_ += text;
}

void Translation::add(const Translation& other) {
  for (Piece each : other.pieces_) {
    each.offset += static_cast<std::uint32_t>(text_.size());
    pieces_.push_back(each);
  }
  text_ += other.text_;
}

Span Translation::origin(Span span) const {
  const auto origin_of_byte = [&](std::uint32_t offset) {
    const auto next = std::ranges::upper_bound(pieces_, offset, {}, &Piece::offset);
    const Piece& piece = next == pieces_.begin() ? *next : *std::prev(next);
    Span found = piece.origin;
    if (piece.is_copy && offset >= piece.offset) {
      found.begin = std::min(found.begin + (offset - piece.offset), found.end - 1);
      found.end = found.begin + 1;
    }
    return found;
  };
  Span first = origin_of_byte(span.begin);
  const Span last = origin_of_byte(std::max(span.end, span.begin + 1) - 1);
  if (last.file == first.file) first.end = std::max(first.end, last.end);
  if (span.instance != InstanceId::none) first.instance = span.instance;
  return first;
}

SourceFile::SourceFile(std::string name, std::string_view bytes)
    : name_(std::move(name)), line_starts_{0} {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  text_.reserve(bytes.size());
  char previous = 0;
  for (const char byte : bytes) {
    if (byte != '\r' && byte != '\n') {
      text_ += byte;
    } else if (byte == '\r' || previous != '\r') {
      text_ += '\n';
      line_starts_.push_back(static_cast<std::uint32_t>(text_.size()));
    }
    previous = byte;
  }
}

std::uint32_t SourceFile::line_index(std::uint32_t offset) const {
  const auto next = std::ranges::upper_bound(line_starts_, offset);
  return static_cast<std::uint32_t>(next - line_starts_.begin()) - 1;
}

LineAndColumn SourceFile::position(std::uint32_t offset) const {
  const std::uint32_t line = line_index(offset);
  const std::string_view before = text().substr(line_starts_[line], offset - line_starts_[line]);
  const auto characters = std::ranges::count_if(before, [](char c) { return !is_continuation(c); });
  return {line + 1, static_cast<std::uint32_t>(characters) + 1};
}

Span SourceFile::line_of(Span span) const {
  const std::uint32_t line = line_index(span.begin);
  const bool is_last = line + 1 == line_starts_.size();
  return {span.file, line_starts_[line],
          is_last ? static_cast<std::uint32_t>(text_.size()) : line_starts_[line + 1] - 1};
}

Sources Sources::without_folders() const {
  Sources copy = *this;
  for (SourceFile& file : copy.files_)
    file.name_ = valid_utf8(llvm::sys::path::filename(file.name_));
  return copy;
}

FileId Sources::add(FileId original, Translation translation) {
  const FileId file = add(SourceFile((*this)[original].name(), translation.text()));
  translations_.emplace(file, std::move(translation));
  return file;
}

Span Sources::origin(Span span) const {
  while (translations_.contains(span.file)) span = translations_.at(span.file).origin(span);
  return span;
}

std::string Sources::place(Span span) const {
  span = origin(span);
  const auto [line, column] = (*this)[span.file].position(span.begin);
  return concat((*this)[span.file].name(), ":", line, ":", column);
}

std::vector<InstanceId> Sources::instances_around(Span span) const {
  constexpr std::size_t most = 5;
  std::vector<InstanceId> chain;
  for (; span.instance != InstanceId::none; span = (*this)[span.instance].made_at) {
    if (chain.size() == most) chain.pop_back();
    chain.push_back(span.instance);
  }
  return chain;
}

}  // namespace gtc
