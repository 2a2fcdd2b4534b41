#include "compiler/support/render.h"

#include <llvm/Support/Format.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "compiler/support/text.h"

namespace gtc {
namespace {

using Colour = llvm::raw_ostream::Colors;

/// A longer line is shown only around its marks.
constexpr std::uint32_t widest_excerpt = 120;
constexpr std::uint32_t context_width = 30;
constexpr std::size_t longest_trace = 40;

class Renderer {
 public:
  Renderer(const Sources& sources, llvm::raw_ostream& out) : sources_(sources), out_(out) {}

  void render(const Diagnostic& diagnostic, bool is_error) {
    colour_ = is_error ? Colour::RED : Colour::MAGENTA;
    const std::vector<Mark>& marks = diagnostic.marks;
    paint(Colour::SAVEDCOLOR, (marks.empty() ? "gtc" : sources_.place(marks.front().span)) + ": ");
    paint(colour_, concat(is_error ? "error[" : "warning[", name(diagnostic.code), "]: "));
    paint(Colour::SAVEDCOLOR, diagnostic.message);
    out_ << '\n';
    if (!marks.empty()) excerpts(marks);
    instances(marks);
    footer("inputs", diagnostic.inputs);
    enactment(diagnostic.enactment);
    if (diagnostic.trace && diagnostic.enactment.empty()) {
      footer("trace",
             abridged(diagnostic.run.empty() ? *diagnostic.trace : diagnostic.run, longest_trace));
    }
    footer("then", abridged(diagnostic.lead_in, longest_trace));
    footer("cycle", abridged(diagnostic.cycle, longest_trace));
    footer("note", diagnostic.note);
    footer("help", diagnostic.help);
  }

 private:
  void paint(Colour colour, std::string_view text) {
    out_.changeColor(colour, /*Bold=*/true) << printable(text);
    out_.resetColor();
  }

  void footer(std::string_view title, std::string_view text) {
    if (text.empty()) return;
    paint(Colour::CYAN, concat("  ", title, ": "));
    out_ << printable(text) << '\n';
  }

  /// Prints one event on each line. The middle of a long enactment is left out.
  void enactment(std::span<const std::string> events) {
    std::string margin = "  enactment: ";
    const auto show = [&](std::string_view line) {
      paint(Colour::CYAN, std::exchange(margin, std::string(margin.size(), ' ')));
      out_ << printable(shortened(line, widest_excerpt)) << '\n';
    };
    if (events.size() > longest_trace) {
      std::ranges::for_each(events.first(longest_trace / 2), show);
      show(concat("... (", with_commas(events.size() - longest_trace), " more)"));
      events = events.last(longest_trace / 2);
    }
    std::ranges::for_each(events, show);
  }

  LineAndColumn position(Span span) const { return sources_[span.file].position(span.begin); }

  void instances(const std::vector<Mark>& marks) {
    std::set<InstanceId> shown;
    for (const Mark& mark : marks) {
      for (const InstanceId id : sources_.instances_around(mark.span)) {
        if (!shown.insert(id).second) break;
        footer("instance",
               concat(sources_[id].name, ", made at ", sources_.place(sources_[id].made_at)));
      }
    }
  }

  /// If the marks lie in several instances, adds to each label the name of its instance.
  void name_instances(std::vector<Mark>& marks) const {
    std::set<InstanceId> all;
    for (const Mark& mark : marks) all.insert(mark.span.instance);
    all.erase(InstanceId::none);
    for (Mark& mark : marks) {
      if (all.size() > 1 && mark.span.instance != InstanceId::none) {
        mark.label +=
            concat(mark.label.empty() ? "" : " ", "[", sources_[mark.span.instance].name, "]");
      }
      mark.span = mark.span.as_written();
    }
  }

  /// Shows the marks in the order of the source, those that are close together on one excerpt.
  void excerpts(std::vector<Mark> marks) {
    for (Mark& mark : marks) mark.span = sources_.origin(mark.span);
    FileId file = marks.front().span.file;
    name_instances(marks);
    std::ranges::stable_sort(
        marks, {}, [&](const Mark& mark) { return std::pair(mark.span.file != file, mark.span); });
    number_width_ = 0;
    for (const Mark& mark : marks) {
      number_width_ = std::max(number_width_, std::to_string(position(mark.span).line).size());
    }
    for (auto first = marks.begin(); first != marks.end();) {
      const Span line = sources_[first->span.file].line_of(first->span);
      const auto last = std::find_if(first, marks.end(), [&](const Mark& mark) {
        return mark.span.file != line.file || mark.span.begin > line.end ||
               mark.span.begin > first->span.begin + widest_excerpt;
      });
      if (std::exchange(file, line.file) != line.file) footer("in", sources_[file].name());
      excerpt(line, {first, last});
      first = last;
    }
  }

  /// The part of `line` to show, in whole characters.
  Span window(Span line, std::span<const Mark> marks) const {
    if (line.end - line.begin <= widest_excerpt) return line;
    const std::string_view text = sources_[line.file].text();
    const Span last = marks.back().span;
    Span shown = line;
    shown.begin = std::max(line.begin + context_width, marks.front().span.begin) - context_width;
    shown.end = std::min(line.end, std::min(last.end, last.begin + context_width) + context_width);
    while (shown.begin > line.begin && is_continuation(text[shown.begin])) --shown.begin;
    while (shown.end < line.end && is_continuation(text[shown.end])) ++shown.end;
    return shown;
  }

  void gutter(std::string_view number = "") {
    paint(Colour::BLUE,
          concat("  ", llvm::right_justify(number, static_cast<unsigned>(number_width_)), " | "));
  }

  /// The source, a row of carets that ends in the last label, then a row for each other label.
  void excerpt(Span line, std::span<const Mark> marks) {
    const SourceFile& file = sources_[line.file];
    const Span shown = window(line, marks);
    const std::string_view lead = shown.begin > line.begin ? "..." : "";
    const auto column = [&](std::uint32_t offset) {
      return lead.size() +
             display_width(file.text({line.file, shown.begin, std::min(offset, shown.end)}));
    };

    gutter(std::to_string(position(line).line));
    out_ << lead << printable(file.text(shown)) << (shown.end < line.end ? "..." : "") << '\n';

    std::string carets;
    for (const Mark& mark : marks) {
      const std::size_t begin = column(mark.span.begin);
      const std::size_t end = std::max(column(mark.span.end), begin + 1);
      carets.resize(std::max(carets.size(), end), ' ');
      carets.replace(begin, end - begin, end - begin, '^');
    }
    // Labels that share a span must read in order, so they all go below the carets.
    const bool shares_place = marks.size() > 1 && marks.back().span == marks[marks.size() - 2].span;
    if (!shares_place) {
      if (!marks.back().label.empty()) carets += " " + marks.back().label;
      marks = marks.first(marks.size() - 1);
    }
    underline(carets);

    std::vector<Mark> below(marks.begin(), marks.end());
    std::ranges::stable_sort(below, std::greater{}, [](const Mark& mark) { return mark.span; });
    for (const Mark& mark : below) {
      if (!mark.label.empty()) underline(std::string(column(mark.span.begin), ' ') + mark.label);
    }
  }

  void underline(std::string_view row) {
    gutter();
    paint(colour_, row);
    out_ << '\n';
  }

  const Sources& sources_;
  llvm::raw_ostream& out_;
  Colour colour_ = Colour::RED;
  std::size_t number_width_ = 0;
};

}  // namespace

void render(const Diagnostics& diagnostics, const Sources& sources, llvm::raw_ostream& out) {
  Renderer renderer(sources, out);
  for (const Diagnostic& diagnostic : diagnostics.sorted()) {
    renderer.render(diagnostic, diagnostics.is_error(diagnostic));
  }
  if (diagnostics.omitted() > 0) {
    out << "... and " << with_commas(diagnostics.omitted()) << " more like these\n";
  }
}

std::string to_text(const Diagnostic& diagnostic, bool is_error, const Sources& sources) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Renderer(sources, out).render(diagnostic, is_error);
  return text;
}

}  // namespace gtc
