#include "cli/passwords.h"

#include <algorithm>

namespace gauger::cli {
namespace {

std::string word_without_password(std::string word) {
  constexpr std::string_view kKey = "password=";
  if (const auto key = word.find(kKey); key != std::string::npos) return word.erase(key + kKey.size()).append("***");
  const auto at = word.rfind('@');
  auto colon = word.find(':');
  // The first may end a scheme.
  if (colon < at && word[colon + 1] == '/') colon = word.find(':', colon + 1);
  if (at != std::string::npos && colon < at) word.replace(colon + 1, at - colon - 1, "***");
  return word;
}

}  // namespace

std::string without_passwords(std::string_view message) {
  std::string text;
  for (std::size_t start = 0; start < message.size();) {
    const auto end = std::min(message.find(' ', start), message.size());
    text.append(word_without_password(std::string(message.substr(start, end - start)))).append(message.substr(end, 1));
    start = end + 1;
  }
  return text;
}

}  // namespace gauger::cli
