// What every checkpoint has around its contents: a format, a signature and a checksum.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <string>
#include <string_view>

#include "monitor/checkpoint/coding.h"

namespace gtc::monitor {

// Note [Checkpoints]
//
// A checkpoint is made of the numbers and texts of an Encoder:
//
//   checkpoint  the line "gtc checkpoint FORMAT", signature, place, loop, semantics, checksum
//   signature   number of parts, then each part's name and digest
//   place       in files and pipes: monitor/log/bookmarks.cpp; in a stream: the cursor of
//               monitor/broker/stream_consumer.cpp, and monitor/broker/refusals.cpp
//   loop        monitor/loop/record_loop.cpp
//   semantics   monitor/conversations/global_type_saved.cpp, or for BSPL and Splee
//               monitor/bspl/semantics_saved.cpp
//   checksum    the digest of all that is before it, in 16 hexadecimal digits
//
// Every later gtc must read it. So a change to any of these needs a new format number, and each
// reader asks `Decoder::format` for what an earlier one lacks. tests/checkpoints has samples of
// each format.

/// How every checkpoint starts.
inline constexpr std::string_view checkpoint_magic = "gtc checkpoint ";

/// What a checkpoint is only good for: the digests of the parts of a spec and of a call, each under
/// the words that an error has for it. An option has no part while it has its default, so a later
/// gtc can add options.
using Signature = std::map<std::string, Digest>;

Digest digest_of(const Signature& signature);

std::string seal(const Signature& signature, llvm::function_ref<void(Encoder&)> write_contents);

/// Its contents. Throws Failure if it is damaged, of a later format, or has another signature.
Decoder unseal(std::string_view bytes, const std::string& name, const Signature& signature);

/// The error for a checkpoint of a format that this gtc does not know.
Failure later_checkpoint(std::string_view name, std::uint64_t format);

}  // namespace gtc::monitor
