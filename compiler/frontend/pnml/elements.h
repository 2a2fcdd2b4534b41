// The places of XML elements in their file, and errors at those places.
#pragma once

#include <pugixml.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc::pnml {

class Locator {
 public:
  Locator(const Sources& sources, FileId file) : text_(sources[file].text()), file_(file) {}

  /// The span of the element's start tag.
  Span span_of(pugi::xml_node node) const {
    const auto begin = std::min(static_cast<std::size_t>(node.offset_debug()), text_.size()) - 1;
    const std::size_t end = std::min(text_.find_first_of(">\n", begin), text_.size() - 1) + 1;
    return {file_, static_cast<std::uint32_t>(begin),
            static_cast<std::uint32_t>(text_[end - 1] == '\n' ? end - 1 : end)};
  }

  [[noreturn]] void fail(Code code, std::string message, pugi::xml_node node,
                         std::string help) const {
    throw Failure(code, std::move(message), {{span_of(node)}}, std::move(help));
  }

  /// Refuses a part of a high-level net that symmetric nets do not have.
  [[noreturn]] void refuse(std::string_view description, pugi::xml_node node) const {
    fail(Code::unsupported, concat("gtc does not read ", description), node,
         "of high-level nets it reads the symmetric ones, whose sorts are finite");
  }

 private:
  std::string_view text_;
  FileId file_;
};

/// The children that are elements, apart from those that only tools or drawings need.
inline std::vector<pugi::xml_node> elements_in(pugi::xml_node node) {
  std::vector<pugi::xml_node> elements;
  for (const pugi::xml_node child : node.children()) {
    const std::string_view name = child.name();
    if (child.type() == pugi::node_element && name != "graphics" && name != "toolspecific")
      elements.push_back(child);
  }
  return elements;
}

/// The element's name in backticks.
inline std::string ticked_tag(pugi::xml_node node) { return ticked(valid_utf8(node.name())); }

}  // namespace gtc::pnml
