#include "http/target.h"

#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace gauger::http {
namespace {

// `plus` is what a plus sign stands for: a space in a query, and itself in a path.
std::string decode(std::string_view text, char plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? plus : text[at];
      continue;
    }
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr - digits.data() != 2) {
      throw UsageError("bad escape " + quote(text.substr(at, 3)) + " in the URL: write a percent sign as %25");
    }
    // C libraries would stop reading there, and answer another question than the one asked.
    if (byte == 0) throw UsageError("the URL may hold no NUL (%00)");
    decoded += static_cast<char>(byte);
    at += 2;
  }
  return decoded;
}

std::string encode(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string encoded;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (kPlain.find(character) != std::string_view::npos) {
      encoded += character;
    } else {
      encoded += {'%', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return encoded;
}

// The parts before and after the first `separator`.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, {}};
  return {text.substr(0, at), text.substr(at + 1)};
}

}  // namespace

Target parse_target(std::string_view text) {
  auto [path, query] = cut(text, '?');
  if (path.starts_with("http://") || path.starts_with("https://")) {
    const std::size_t slash = path.find('/', path.find("//") + 2);
    path = slash == std::string_view::npos ? "/" : path.substr(slash);
  }
  if (!path.starts_with('/')) throw UsageError("the path must begin with a slash");

  Target target{.path = decode(path, '+')};
  for (const std::string_view parameter : split(query, '&')) {
    if (parameter.empty()) continue;
    const auto [name, value] = cut(parameter, '=');
    target.parameters.emplace_back(decode(name, ' '), decode(value, ' '));
  }
  return target;
}

std::string to_string(const Target& target) {
  std::string text = encode(target.path);
  std::string_view before = "?";
  for (const auto& [name, value] : target.parameters) {
    text.append(before).append(encode(name)).append("=").append(encode(value));
    before = "&";
  }
  return text;
}

}  // namespace gauger::http
