// The container of collections, in both of its storages, against a plain vector of rows.
#include <algorithm>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/gt/fixed_rows.hpp"
#include "runtime/gt/growing_rows.hpp"
#include "tests/support/catch.h"

namespace rows_test {
namespace {

using gt::detail::cells;
using gt::detail::ColumnMask;
using gt::detail::FixedRows;
using gt::detail::GrowingRows;
using gt::detail::GrowingStorage;
using gt::detail::RowShape;

// In each shape, the last index is on the last column.
constexpr ColumnMask set_indexes[] = {7, 2, 4};
constexpr ColumnMask map_indexes[] = {3, 4};
constexpr ColumnMask list_indexes[] = {0, 7, 4};
constexpr ColumnMask unsearched_indexes[] = {0, 4};
constexpr RowShape set_shape{RowShape::set, "isi", 3, set_indexes, 3};
constexpr RowShape map_shape{RowShape::map, "isi", 2, map_indexes, 2};
constexpr RowShape timers_shape{RowShape::map, "isi", 2, map_indexes, 2, 1, true};
constexpr RowShape list_shape{RowShape::list, "isi", 3, list_indexes, 3};
constexpr RowShape unsearched_shape{RowShape::list, "isi", 3, unsearched_indexes, 2};

using Tuple = std::tuple<std::int64_t, std::string, std::int64_t>;

auto cells_of(const Tuple& row) {
  return cells(std::get<0>(row), std::get<1>(row), std::get<2>(row));
}

template <class Rows>
Tuple tuple_of(const Rows& rows, std::uint32_t row) {
  return {rows[row][0].integer(), std::string(rows[row][1].string()), rows[row][2].integer()};
}

/// Its rows are in the order in which a loop visits them.
struct NaiveRows {
  auto find(const Tuple& key) {
    return std::ranges::find_if(rows, [&](Tuple row) {
      if (shape.kind == RowShape::map) std::get<2>(row) = std::get<2>(key);
      return row == key;
    });
  }
  void remove(const Tuple& key) {
    if (find(key) != rows.end()) rows.erase(find(key));
  }
  bool add(const Tuple& row) {
    if (shape.kind != RowShape::list) remove(row);
    if (shape.sparse_columns > 0 && std::get<2>(row) == 0) return true;
    if (rows.size() == capacity) return false;
    rows.push_back(row);
    if (shape.kind != RowShape::list) std::ranges::sort(rows);
    return true;
  }

  const RowShape& shape;
  std::size_t capacity;
  std::vector<Tuple> rows = {};
};

template <class Rows>
bool looks_alike(const Rows& rows, NaiveRows& naive, const Tuple& probe) {
  std::vector<Tuple> all;
  std::vector<Tuple> some;
  std::vector<Tuple> wanted = naive.rows;
  const auto any = [](std::uint32_t /*row*/) { return true; };
  for (const std::uint32_t row : rows.select(any)) all.push_back(tuple_of(rows, row));
  for (const std::uint32_t row : rows.select(naive.shape.index_count - 1, cells_of(probe), any))
    some.push_back(tuple_of(rows, row));
  std::erase_if(wanted, [&](const Tuple& row) { return std::get<2>(row) != std::get<2>(probe); });
  const auto found = naive.find(probe);
  if (all != naive.rows || some != wanted ||
      tuple_of(rows, rows.find(cells_of(probe))) != (found == naive.rows.end() ? Tuple() : *found))
    return false;
  if (all.empty()) return true;
  if (naive.shape.kind == RowShape::list)
    return tuple_of(rows, rows.first()) == all.front() && tuple_of(rows, rows.last()) == all.back();
  const auto value = [](const Tuple& row) { return std::get<2>(row); };
  return !naive.shape.is_ordered ||
         tuple_of(rows, rows.first()) == *std::ranges::min_element(all, {}, value);
}

template <class Rows>
void follow_random_changes(Rows rows, NaiveRows naive) {
  std::mt19937 random(1);
  const auto below = [&](unsigned end) { return static_cast<std::int64_t>(random() % end); };
  const auto some_row = [&] {
    return Tuple(below(6) - 2, std::string(static_cast<std::size_t>(5 * below(4)), 'x'), below(4));
  };
  for (int step = 0; step < 1200; ++step) {
    // The collection grows and shrinks in turn.
    const bool adds = below(8) < (step % 400 < 200 ? 7 : 1);
    const Tuple row =
        adds || naive.rows.empty() ? some_row() : naive.rows[random() % naive.rows.size()];
    if (adds) {
      REQUIRE(rows.add(cells_of(row)) == naive.add(row));
    } else if (step % 199 == 0) {
      rows.clear();
      naive.rows.clear();
    } else if (naive.shape.kind != RowShape::list || naive.rows.empty() || step % 3 == 0) {
      rows.remove(cells_of(row));
      naive.remove(row);
    } else if (step % 3 == 1) {
      rows.pop_first();
      naive.rows.erase(naive.rows.begin());
    } else {
      rows.pop_last();
      naive.rows.pop_back();
    }
    REQUIRE(looks_alike(rows, naive, some_row()));
    if (step % 50 != 0) continue;
    GrowingRows anew{GrowingStorage(naive.shape)};
    for (const Tuple& each : naive.rows) anew.add(cells_of(each));
    REQUIRE(Rows(rows).equals(anew));
    anew.add(cells(9, "other", 1));
    anew.remove(cells_of(naive.rows.empty() ? row : naive.rows.front()));
    REQUIRE_FALSE(rows.equals(anew));
  }
}

template <const RowShape& shape>
void follow_in_both_storages() {
  follow_random_changes(GrowingRows(GrowingStorage(shape)), {shape, 1000});
  follow_random_changes(FixedRows<shape, 12, 16>(), {shape, 12});
}

constexpr std::int64_t least_key_at_compile_time() {
  FixedRows<timers_shape, 4, 8> rows;
  for (const int key : {5, 3, 4}) rows.add(cells(key, "a", 1));
  rows.remove(cells(3, "a"));
  return rows[rows.first()][0].integer();
}
static_assert(least_key_at_compile_time() == 4);
static_assert(std::is_trivially_copyable_v<FixedRows<list_shape, 4, 8>>);

}  // namespace

TEST_CASE("rows behave as a set, a map and a list") {
  follow_in_both_storages<set_shape>();
  follow_in_both_storages<map_shape>();
  follow_in_both_storages<timers_shape>();
  follow_in_both_storages<list_shape>();
  follow_in_both_storages<unsearched_shape>();
}

TEST_CASE("rows of a list are equal only in the same order") {
  GrowingRows up{GrowingStorage(list_shape)};
  GrowingRows down{GrowingStorage(list_shape)};
  for (const int number : {1, 2}) {
    up.add(cells(number, "", 0));
    down.add(cells(3 - number, "", 0));
  }
  REQUIRE_FALSE(up.equals(down));
}

TEST_CASE("rows spread the ids that logs have") {
  constexpr ColumnMask key = 1;
  constexpr RowShape numbers{RowShape::set, "i", 1, nullptr, 0};
  constexpr RowShape texts{RowShape::set, "s", 1, nullptr, 0};
  constexpr std::uint64_t count = 1024;
  const auto fullest_bucket = [&](auto hash_of) {
    std::vector<int> sizes(2 * count);
    for (std::uint64_t i = 0; i < count; ++i)
      ++sizes[gt::detail::bucket_among(2 * count, hash_of(i))];
    return std::ranges::max(sizes);
  };
  for (unsigned shift = 0; shift <= 54; ++shift) {
    const auto strided = [&](std::uint64_t i) {
      return hash_columns(numbers, key, cells(i << shift));
    };
    REQUIRE(fullest_bucket(strided) <= 8);
  }
  for (std::size_t at = 0; at <= 32; ++at) {
    const auto varying_there = [&](std::uint64_t i) {
      const std::string id = std::string(32, '0').insert(at, std::to_string(1000 + i));
      return hash_columns(texts, key, cells(id));
    };
    REQUIRE(fullest_bucket(varying_there) <= 8);
  }
}

}  // namespace rows_test
