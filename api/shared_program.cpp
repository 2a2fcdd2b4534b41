#include "api/shared_program.h"

#include <utility>

namespace gtc {
namespace {

/// Recurses along the composition, which has at most `max_composed_parts`.
monitor::Digest digest_of_texts(const Composition& composition) {
  if (!composition.kind) return monitor::digest(composition.text);
  return monitor::digest(digest_of_texts(*composition.first), digest_of_texts(*composition.second));
}

}  // namespace

SharedProgram::SharedProgram(const SpecTexts& texts) : composition_(texts.composition) {
  Diagnostics diagnostics;
  try {
    spec_ = read_spec(texts, sources_, diagnostics);
    if (const auto* information = spec_->as<bspl::InformationProtocol>()) {
      information_ = &information->protocol;
      return;
    }
    program_ = monitor::build_program(*spec_, {}, {}, diagnostics);
    if (diagnostics.stopped()) throw Error(report_of(diagnostics, sources_));
    const Lease cache = lease();
    start_ = cache.dfa.start();
    start_timers_ = monitor::Clock(cache.dfa).start({});
  } catch (const Failure& failure) {
    throw error(failure);
  }
}

monitor::Signature SharedProgram::signature_of_text() const {
  return {
      {"spec", monitor::digest(digest_of_texts(*composition_), monitor::digest(spec_->name()))}};
}

/// See Note [A pool of caches]. If every cache is in use, the thread waits for its own.
SharedProgram::Lease SharedProgram::lease() {
  static thread_local std::uint32_t latest = 0;
  std::uint32_t number = latest;
  std::unique_lock lock(slots_[number].mutex, std::try_to_lock);
  for (std::uint32_t tries = 0; !lock && tries < pool_size; ++tries) {
    latest = number = (number + 1) % pool_size;
    lock = std::unique_lock(slots_[number].mutex, std::try_to_lock);
  }
  if (!lock) lock.lock();
  std::unique_ptr<monitor::LazyDfa>& dfa = slots_[number].dfa;
  if (!dfa) {
    dfa = std::make_unique<monitor::LazyDfa>(
        *program_, monitor::CacheOptions{.group_size = pool_size, .number = number});
  }
  return {std::move(lock), *dfa};
}

/// A signature knows messages by their names, which the parts of a composition may both use for
/// different things. So that of a composition also covers its texts.
const monitor::Numbering& SharedProgram::numbering() {
  std::call_once(is_numbered_, [&] {
    monitor::Signature& signature = numbering_.emplace(number_program(*program_)).signature;
    if (composition_->kind) signature["texts"] = digest_of_texts(*composition_);
    const monitor::Digest whole = monitor::digest_of(signature);
    // That part decides the format.
    std::erase_if(signature,
                  [](const auto& part) { return part.first != monitor::collections_part; });
    signature["spec"] = whole;
  });
  return numbering_.value();
}

Error SharedProgram::error(const Failure& failure) const {
  Diagnostics diagnostics;
  diagnostics.report(failure.diagnostic());
  return Error(report_of(diagnostics, sources_));
}

}  // namespace gtc
