#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gauger::top {

// What a piece of text means. The terminal chooses its colour, if it has any.
enum class Ink : char { kPlain, kFaint, kStrong, kGood, kWarning, kBad, kAccent, kMemory, kPower, kHeat };

// One place on the screen. The second place of a wide letter has the letter 0.
struct Glyph {
  wchar_t letter = L' ';
  Ink ink = Ink::kPlain;
  bool reversed = false;

  bool operator==(const Glyph&) const = default;
};

// Styled text that cannot steer a terminal, and whose width is known. It has only letters of the process's locale.
class Line {
 public:
  Line() = default;
  explicit Line(std::string_view text, Ink ink = Ink::kPlain) { add(text, ink); }

  // Takes anybody's words.
  Line& add(std::string_view text, Ink ink = Ink::kPlain);
  Line& add(const Line& other);
  Line& add(wchar_t letter, Ink ink);
  // Adds a narrow letter until it is `columns` wide.
  Line& pad(int columns, wchar_t letter = L' ', Ink ink = Ink::kPlain);
  // Makes it exactly so wide. An ellipsis tells of what is cut off.
  Line& fit(int columns);
  Line& reverse();
  Line& fade();

  int width() const { return static_cast<int>(glyphs_.size()); }
  const std::vector<Glyph>& glyphs() const { return glyphs_; }
  // In pieces no wider than `columns`, broken at spaces where it has any.
  std::vector<Line> wrapped(int columns) const;

 private:
  std::vector<Glyph> glyphs_;
};

using Lines = std::vector<Line>;

struct Size {
  int width = 0;
  int height = 0;
};

// `right` is left out if both do not fit.
Line spread(Line left, const Line& right, int width, wchar_t between = L' ');
// A line across the screen, with a title and a remark in it.
Line rule(const Line& title, const Line& remark, int width);
void append(Lines& lines, const Lines& more);

}  // namespace gauger::top
