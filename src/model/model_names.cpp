#include "model/model_names.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace gauger {
namespace {

constexpr std::array<std::string_view, 7> kMakers{"nvidia", "tesla", "quadro", "geforce", "ascend", "huawei", "amd"};

// A letter or a digit, in any script.
bool is_in_word(char c) { return (c >= 'a' && c <= 'z') || is_digit(c) || static_cast<unsigned char>(c) >= 0x80; }

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char c : to_lower(name)) {
    if (!is_in_word(c) || std::ranges::count(kMakers, words.back()) > 0) words.emplace_back();
    if (is_in_word(c)) words.back() += c;
  }
  std::erase(words, "");
  return words;
}

// `910b` is the series of `910b3`.
bool is_series_of(std::string_view series, std::string_view word) {
  return is_digit(series.front()) && !is_digit(series.back()) && word.starts_with(series) &&
         std::ranges::all_of(word.substr(series.size()), is_digit);
}

// `word` is one of `words` or its series, some neighbours written as one (`rtx3090`), or a size without its unit
// (`80`).
bool is_among(const std::string& word, std::span<const std::string> words) {
  for (std::size_t first = 0; first < words.size(); ++first) {
    if (is_series_of(word, words[first])) return true;
    std::string joined;
    for (const std::string& next : words.subspan(first)) {
      joined += next;
      if (joined == word || joined == word + "gb") return true;
    }
  }
  return false;
}

}  // namespace

std::size_t detail_of(std::string_view model) {
  std::size_t detail = 0;
  for (const std::string& word : words_of(model)) {
    if (std::ranges::count(kMakers, word) > 0) continue;
    detail += word.ends_with("gb") ? word.size() - 2 : word.size();
  }
  return detail;
}

bool is_alias_of(std::string_view alias, std::string_view name) {
  if (alias == name) return true;
  const auto short_words = words_of(alias);
  const auto long_words = words_of(name);
  if (short_words.empty() || long_words.empty()) return false;
  if (join(short_words, "") == join(long_words, "")) return true;
  return std::ranges::count(kMakers, long_words.front()) > 0 &&
         std::ranges::all_of(short_words, [&](const std::string& word) { return is_among(word, long_words); });
}

}  // namespace gauger
