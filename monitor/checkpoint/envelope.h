// What every checkpoint has around its contents: a format, a signature and a checksum.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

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
// Every later gtc must be able to read it. So a change to any of these needs a new format number,
// and each reader asks `Decoder::format` which parts to expect. tests/checkpoints has samples of
// each format.

/// How every checkpoint starts.
inline constexpr std::string_view checkpoint_magic = "gtc checkpoint ";

/// The keys of three parts of a signature. Only a net has the last. Earlier releases ran a net by
/// its DFA, so their checkpoints lack that part, and have the other two of the DFA.
inline constexpr const char* messages_part = "the spec's messages";
inline constexpr const char* type_part = "the spec's type";
inline constexpr const char* net_part = "the spec's net";
/// The key of the part that a spec has just if it has collections or computed durations.
inline constexpr const char* collections_part = "the spec's keys and collections";

Digest digest_of(const Signature& signature);

/// The bytes of a whole checkpoint, with the contents that `write_contents` gives it.
std::string seal(const Signature& signature, llvm::function_ref<void(Encoder&)> write_contents);

/// A decoder for a checkpoint's contents. Throws Failure if the checkpoint is damaged, of a later
/// format, or has another signature.
Decoder unseal(std::string_view bytes, const std::string& name, const Signature& signature);

/// Throws Failure unless the checkpoint that `in` reads has this signature. Of a net's checkpoint
/// from an earlier release, `unseal` cannot check the parts that are of the DFA, so the Loader
/// does.
void check_signature(Decoder& in, const Signature& wanted);

/// The error for a checkpoint of a format that this gtc does not know.
Failure later_checkpoint(std::string_view name, std::uint64_t format);

}  // namespace gtc::monitor
