#include "monitor/checkpoint/envelope.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t checksum_size = 16;

/// A decoder for what lies between the first line and the checksum.
Decoder checked_body(llvm::StringRef bytes, const std::string& name) {
  if (bytes.empty()) throw damaged_checkpoint(name, "it is empty");
  llvm::StringRef body = bytes.drop_back(std::min(checksum_size, bytes.size()));
  std::uint64_t format = 0;
  if (!body.consume_front(checkpoint_magic) || body.consumeInteger(10, format) ||
      !body.consume_front("\n"))
    throw damaged_checkpoint(name, "it does not start as a checkpoint does");
  if (format > checkpoint_format) throw later_checkpoint(name, format);
  if (to_hex(digest(bytes.drop_back(checksum_size))) != bytes.take_back(checksum_size))
    throw damaged_checkpoint(name, "its checksum does not match");
  return {body, name, format};
}

}  // namespace

void check_signature(Decoder& in, const Signature& wanted) {
  Signature changed;
  std::ranges::set_symmetric_difference(in.signature(), wanted,
                                        std::inserter(changed, changed.end()));
  if (changed.empty()) return;
  std::vector<std::string> names;
  names.reserve(changed.size());
  for (const auto& [name, part] : changed) names.push_back(name);
  throw Failure(Code::checkpoint,
                concat("the checkpoint ", in.name(), " does not fit: since it was written, ",
                       listed(names, "and"), " changed"),
                "go back to the spec and the options of that time, or start from nothing with "
                "`--fresh`");
}

Digest digest_of(const Signature& signature) {
  Digest all = 0;
  for (const auto& [name, part] : signature) all = digest(all, digest(digest(name), part));
  return all;
}

std::string seal(const Signature& signature, llvm::function_ref<void(Encoder&)> write_contents) {
  Encoder out;
  out.bytes() = concat(checkpoint_magic, checkpoint_format, "\n");
  out.number(signature.size());
  for (const auto& [name, part] : signature) {
    out.text(name);
    out.number(part);
  }
  write_contents(out);
  out.bytes() += to_hex(digest(out.bytes()));
  return std::move(out.bytes());
}

Decoder unseal(std::string_view bytes, const std::string& name, const Signature& signature) {
  Decoder in = checked_body(bytes, name);
  Signature& found = in.signature();
  for (std::size_t left = in.count(); left > 0; --left) {
    Digest& part = found[valid_utf8(in.text())];
    part = in.number();
  }
  Signature wanted = signature;
  if (!found.contains(net_part) && wanted.erase(net_part) > 0) {
    for (const char* part : {messages_part, type_part}) wanted[part] = found[part];
  }
  check_signature(in, wanted);
  return in;
}

Failure later_checkpoint(std::string_view name, std::uint64_t format) {
  return {Code::checkpoint,
          concat("the checkpoint ", name, " has format ", format, ", which is of a newer gtc"),
          "use that gtc, or start from nothing with `--fresh`"};
}

}  // namespace gtc::monitor
