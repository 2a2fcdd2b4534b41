// The collections of the lazy engine, whose memory grows and shrinks with them. See Note [Rows].
#ifndef GT_V2_GROWING_ROWS_HPP
#define GT_V2_GROWING_ROWS_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "runtime/gt/rows.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

/// One block of 32-bit units has the tables and then the rows. A row has two units for each cell,
/// and one for each link. The strings are in a second block, each after its length, and the cell of
/// a string is the place where its bytes start, or 0 for "". A string that is dropped stays in that
/// block until there is enough waste to pay for copying the others.
class GrowingStorage {
 public:
  static constexpr bool is_growing = true;

  using Selection = std::vector<std::uint32_t>;
  template <class Less>
  static void sort(Selection& rows, Less less) {
    std::sort(rows.begin(), rows.end(), less);
  }

  /// Without a shape, the collection stays empty. A shape must outlive the storage.
  GrowingStorage() = default;
  explicit GrowingStorage(const RowShape& row_shape)
      : shape_(&row_shape), stride_((2 * row_shape.width()) + row_shape.link_count()) {}

  GrowingStorage(const GrowingStorage& other)
      : shape_(other.shape_), stride_(other.stride_), texts_(other.texts_), waste_(other.waste_) {
    if (other.capacity_ == 0) return;
    allocate(other.capacity_);
    std::memcpy(block_.get(), other.block_.get(), unit_count(capacity_) * sizeof(Unit));
  }
  GrowingStorage(GrowingStorage&&) noexcept = default;
  GrowingStorage& operator=(const GrowingStorage&) = delete;
  GrowingStorage& operator=(GrowingStorage&&) noexcept = default;
  ~GrowingStorage() = default;

  const RowShape& shape() const { return *shape_; }
  std::uint32_t capacity() const { return capacity_; }
  std::uint32_t bucket_count() const { return 2 * capacity_; }

  Cell cell(std::uint32_t row, std::uint32_t column) const {
    if (row == 0) return {};
    const std::uint64_t stored = word(row, column);
    return shape_->is_text(column) ? Cell(text_at(texts_, stored)) : Cell(stored);
  }
  void set_cell(std::uint32_t row, std::uint32_t column, const Cell& value) {
    set_word(row, column, shape_->is_text(column) ? keep(value.text) : value.word);
  }
  void drop_cell(std::uint32_t row, std::uint32_t column) {
    if (shape_->is_text(column) && word(row, column) != 0)
      waste_ += sizeof(std::size_t) + text_at(texts_, word(row, column)).size();
  }

  /// The links are counted from the end of the row.
  std::uint32_t link(std::uint32_t row, std::uint32_t n) const { return *(units(row + 1) - 1 - n); }
  void set_link(std::uint32_t row, std::uint32_t n, std::uint32_t to) {
    *(units(row + 1) - 1 - n) = to;
  }
  std::uint32_t slot(std::uint32_t table, std::uint32_t n) const {
    return block_[(std::size_t{table} * bucket_count()) + n];
  }
  void set_slot(std::uint32_t table, std::uint32_t n, std::uint32_t to) {
    block_[(std::size_t{table} * bucket_count()) + n] = to;
  }

  static std::uint32_t row_at(std::uint32_t position) { return position; }
  static std::uint32_t position_of(std::uint32_t row) { return row; }
  void copy_row(std::uint32_t from, std::uint32_t to) {
    std::copy_n(units(from), stride_, units(to));
  }
  void reset(std::uint32_t /*size*/) {
    block_.reset();
    capacity_ = 0;
    std::string().swap(texts_);
    waste_ = 0;
  }

  /// The room for further rows is left untouched, so that it takes no memory until it is used.
  void resize(std::uint64_t wanted, std::uint32_t size) {
    const Unit* old_rows = rows_;
    const auto old_block = allocate(wanted);
    std::fill_n(block_.get(), std::size_t{shape_->index_count} * bucket_count(), 0);
    std::copy_n(old_rows, std::size_t{size} * stride_, rows_);
  }

  void tidy(std::uint32_t size) {
    if (waste_ > (texts_.size() / 2) + size + 256) drop_waste(size);
  }

 private:
  using Unit = std::uint32_t;

  std::size_t unit_count(std::uint64_t rows) const {
    // Row numbers have 32 bits. Asking for all memory fails as any allocation that is too large.
    const std::uint64_t count = rows * (stride_ + (2 * shape_->table_count()));
    constexpr std::size_t all = std::numeric_limits<std::ptrdiff_t>::max() / sizeof(Unit);
    return rows > (1U << 30U) || count > all ? all : static_cast<std::size_t>(count);
  }

  /// Returns the block that it had before.
  std::unique_ptr<Unit[]> allocate(std::uint64_t rows) {
    std::unique_ptr<Unit[]> block(new Unit[unit_count(rows)]);
    if (shape_->prepare_block != nullptr)
      shape_->prepare_block(block.get(), unit_count(rows) * sizeof(Unit));
    capacity_ = static_cast<std::uint32_t>(rows);
    rows_ = block.get() + (std::size_t{shape_->table_count()} * bucket_count());
    return std::exchange(block_, std::move(block));
  }

  Unit* units(std::uint32_t row) const { return rows_ + (std::size_t{row - 1} * stride_); }
  std::uint64_t word(std::uint32_t row, std::size_t column) const {
    std::uint64_t stored = 0;
    std::memcpy(&stored, units(row) + (2 * column), sizeof stored);
    return stored;
  }
  void set_word(std::uint32_t row, std::size_t column, std::uint64_t stored) {
    std::memcpy(units(row) + (2 * column), &stored, sizeof stored);
  }

  static std::string_view text_at(const std::string& texts, std::uint64_t start) {
    if (start == 0) return {};
    std::size_t length = 0;
    std::memcpy(&length, texts.data() + start - sizeof length, sizeof length);
    return {texts.data() + start, length};
  }
  std::uint64_t keep(std::string_view text) {
    const std::size_t length = text.size();
    if (length == 0) return 0;
    texts_.append(reinterpret_cast<const char*>(&length), sizeof length).append(text);
    return texts_.size() - length;
  }

  void drop_waste(std::uint32_t size) {
    std::string old;
    old.swap(texts_);
    texts_.reserve(2 * (old.size() - std::exchange(waste_, 0)));
    for (std::uint32_t row = 1; row <= size; ++row) {
      for (std::uint32_t column = 0; column < shape_->width(); ++column) {
        if (shape_->is_text(column)) set_word(row, column, keep(text_at(old, word(row, column))));
      }
    }
  }

  const RowShape* shape_ = nullptr;
  std::uint32_t stride_ = 0;
  std::uint32_t capacity_ = 0;
  std::unique_ptr<Unit[]> block_;
  Unit* rows_ = nullptr;
  std::string texts_;
  /// The bytes of `texts_` that no row refers to.
  std::size_t waste_ = 0;
};

using GrowingRows = Rows<GrowingStorage>;

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
