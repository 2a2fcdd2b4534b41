// Detects the PNML extensions that go beyond place/transition nets and symmetric nets. gtc refuses
// such a net, since ignoring an extension could give wrong verdicts.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <pugixml.hpp>

#include <optional>
#include <string>

namespace gtc::pnml {

/// The text of an annotation such as `<name><text>a</text></name>`.
llvm::StringRef text_of(pugi::xml_node annotation);

/// A part of a file that gtc does not understand, and that may change which transitions can fire.
struct Extension {
  /// The words that complete "gtc does not read ...".
  std::string description;
  pugi::xml_node node;
};

/// The first extension in `net`. `parts` are the children of the net and of its pages. An element
/// or attribute counts as an extension unless it is known to be read or to be harmless. Within
/// `toolspecific`, which the standard lets a reader skip, only known extensions count. The
/// contents of high-level labels are left to their readers.
std::optional<Extension> find_extension(pugi::xml_node net, llvm::ArrayRef<pugi::xml_node> parts,
                                        bool is_high_level);

}  // namespace gtc::pnml
