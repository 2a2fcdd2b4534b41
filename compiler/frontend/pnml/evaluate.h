// Evaluates the terms of a symmetric net, under a binding that may be incomplete.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/pnml/coloured_net.h"

namespace gtc::pnml {

/// A term has no value if it needs a variable that is unbound, or if it is undefined, as a division
/// by zero is. But one false operand decides an `and`, and one true operand an `or`, wherever it
/// stands. So a value that a term has is also its value under every fuller binding.
///
/// Any function throws TooLarge if the effort is spent, or a bag passes a limit.
class Evaluator {
 public:
  Evaluator(const ColouredNet& net, Effort& effort) : net_(net), effort_(effort) {}

  /// The slot's value, to read or to set. At first every slot is unbound.
  std::optional<std::int64_t>& value_of(SlotId slot);

  std::optional<std::int64_t> number(TermId id);
  std::optional<Bag> bag(TermId id);

  /// Why the last term that was undefined was so, in words that follow "this".
  const char* fault() const { return fault_; }

 private:
  std::nullopt_t undefined(const char* fault);
  std::optional<Colour> colour(llvm::ArrayRef<TermId> parts);
  std::optional<std::int64_t> neighbour(const Term& term);
  std::optional<std::int64_t> element_of(const Term& term);
  std::optional<std::int64_t> connective(const Term& term);
  std::optional<std::int64_t> binary(const Term& term);
  std::optional<std::int64_t> query(const Term& term);

  void insert(Colour colour, std::int64_t count, Bag& out);
  /// These add `factor` times the term's bag to `out`. They return false if it has no value.
  bool add(TermId id, std::int64_t factor, Bag& out);
  bool add_product(const Term& term, std::int64_t factor, Bag& out);
  bool add_difference(const Term& term, std::int64_t factor, Bag& out);
  bool add_members(const Term& term, std::int64_t factor, Bag& out);

  const ColourClass& class_of(const Term& term) const {
    return net_.classes[static_cast<ClassId>(term.value)];
  }

  const ColouredNet& net_;
  Effort& effort_;
  std::vector<std::optional<std::int64_t>> values_;
  const char* fault_ = "";
};

/// `(ann, 2)`, or nothing for a dot. Each part that is no number must be within its class.
std::string colour_text(const ColouredNet& net, const Classes& sort, const Colour& colour);

}  // namespace gtc::pnml
