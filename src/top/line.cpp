#include "top/line.h"

#include <array>
#include <climits>
#include <cwchar>
#include <locale>

#include "base/text.h"

namespace gauger::top {
namespace {

// What we draw with, and the same in ASCII.
constexpr std::wstring_view kFineDrawing = L"▁▂▃▄▅▆▇█■·─│└…▲▼";
constexpr std::wstring_view kPlainDrawing = L"_.,-=+*#|.-|`>^v";
static_assert(kFineDrawing.size() == kPlainDrawing.size());

std::u32string letters_of(const std::string& utf8) {
  static const auto& decoder = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u8string bytes(utf8.begin(), utf8.end());
  std::u32string letters(bytes.size(), U' ');
  std::mbstate_t state{};
  const char8_t* read = nullptr;
  char32_t* written = nullptr;
  decoder.in(state, bytes.data(), bytes.data() + bytes.size(), read, letters.data(), letters.data() + letters.size(),
             written);
  letters.resize(static_cast<std::size_t>(written - letters.data()));
  return letters;
}

// Negative if the locale lacks it.
int places_of(wchar_t letter) {
  if (letter >= L' ' && letter <= L'~') return 1;
  std::array<char, MB_LEN_MAX> bytes{};
  std::mbstate_t state{};
  return std::wcrtomb(bytes.data(), letter, &state) == static_cast<std::size_t>(-1) ? -1 : ::wcwidth(letter);
}

}  // namespace

Line& Line::add(std::string_view text, Ink ink) {
  for (const char32_t letter : letters_of(printable(text))) add(static_cast<wchar_t>(letter), ink);
  return *this;
}

Line& Line::add(const Line& other) {
  glyphs_.insert(glyphs_.end(), other.glyphs_.begin(), other.glyphs_.end());
  return *this;
}

// A letter without width is left out: terminals disagree on what it does to the width of the one before.
Line& Line::add(wchar_t letter, Ink ink) {
  const int places = places_of(letter);
  if (places < 0) {
    const std::size_t drawing = kFineDrawing.find(letter);
    letter = drawing == std::wstring_view::npos ? L'?' : kPlainDrawing[drawing];
  }
  if (places != 0) glyphs_.push_back({letter, ink});
  if (places > 1) glyphs_.push_back({0, ink});
  return *this;
}

Line& Line::pad(int columns, wchar_t letter, Ink ink) {
  if (width() >= columns) return *this;
  const Glyph filling = add(letter, ink).glyphs_.back();
  glyphs_.resize(static_cast<std::size_t>(columns), filling);
  return *this;
}

Line& Line::fit(int columns) {
  if (columns <= 0) {
    glyphs_.clear();
  } else if (width() > columns) {
    auto kept = static_cast<std::size_t>(columns - 1);
    if (glyphs_[kept].letter == 0) --kept;
    const Glyph cut = glyphs_[kept];
    glyphs_.resize(kept);
    add(L'…', cut.ink).glyphs_.back().reversed = cut.reversed;
  }
  return pad(columns);
}

Line& Line::reverse() {
  for (Glyph& glyph : glyphs_) glyph.reversed = true;
  return *this;
}

Line& Line::fade() {
  for (Glyph& glyph : glyphs_) glyph.ink = Ink::kFaint;
  return *this;
}

Lines Line::wrapped(int columns) const {
  // A wide letter needs two.
  columns = std::max(columns, 2);
  Lines lines;
  auto from = glyphs_.begin();
  while (glyphs_.end() - from > columns) {
    auto to = from + columns;
    while (to != from && to->letter != L' ') --to;
    if (to == from) to = from + columns - (from[columns].letter == 0 ? 1 : 0);
    lines.emplace_back().glyphs_.assign(from, to);
    from = to->letter == L' ' ? to + 1 : to;
  }
  lines.emplace_back().glyphs_.assign(from, glyphs_.end());
  return lines;
}

Line spread(Line left, const Line& right, int width, wchar_t between) {
  if (left.width() + right.width() < width) left.pad(width - right.width(), between, Ink::kFaint).add(right);
  return left.pad(width, between, Ink::kFaint).fit(width);
}

Line rule(const Line& title, const Line& remark, int width) {
  Line right;
  if (remark.width() > 0) right.add(" ").add(remark).add(" ─", Ink::kFaint);
  return spread(Line("─", Ink::kFaint).add(title), right, width, L'─');
}

void append(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

}  // namespace gauger::top
