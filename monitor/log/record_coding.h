// Serializes a record's line and cells, for a checkpoint or a temporary file.
#pragma once

#include <span>

#include "monitor/checkpoint/coding.h"
#include "monitor/log/record.h"

namespace gtc::monitor {

/// Writes the record's line, its separator and the cells of these slots. See Note [Checkpoints].
inline void write_record(Encoder& out, const Record& record, std::span<const SlotId> slots) {
  out.number(record.line);
  out.number(static_cast<unsigned char>(record.separator));
  for (const SlotId slot : slots) {
    const Cell& cell = record.cells[slot];
    out.number(static_cast<std::uint64_t>(cell.kind));
    if (!cell.is_absent()) out.text(cell.text);
  }
}

/// Reads back what `write_record` wrote. The cells point into the decoder's bytes.
inline void read_record(Decoder& in, Record& record, std::span<const SlotId> slots) {
  record.line = in.number();
  record.separator = static_cast<char>(in.number());
  for (const SlotId slot : slots) {
    const auto kind =
        static_cast<Cell::Kind>(in.below(static_cast<unsigned>(Cell::Kind::object) + 1));
    record.cells[slot] = kind == Cell::Kind::absent ? Cell() : Cell{kind, in.text()};
  }
}

}  // namespace gtc::monitor
