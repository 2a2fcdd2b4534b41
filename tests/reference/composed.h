// The same random types, written with families, ranges and micro-protocols.
#pragma once

#include "tests/reference/spec.h"

namespace reference {

/// Reads each definition as a micro-protocol of a number `v`, which shifts its messages, and some
/// of its operators as ranges. Keeps that as text, and replaces the definitions by their instances.
void compose(Spec& spec);

}  // namespace reference
