#include "settings/mail_address.h"

#include <algorithm>

#include "base/text.h"

namespace gauger::settings {
namespace {

// RFC 5321's.
constexpr std::size_t kLongestMailbox = 64;
constexpr std::size_t kLongestAddress = 254;

bool is_dotted_words(std::string_view text, std::string_view marks) {
  const auto is_allowed = [&](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || marks.find(c) != std::string_view::npos;
  };
  // A relay may hand an address to a program, which would take a leading dash for an option.
  return !text.starts_with('-') && std::ranges::all_of(split(text, '.'), [&](std::string_view word) {
    return !word.empty() && std::ranges::all_of(word, is_allowed);
  });
}

}  // namespace

bool is_plain_mailbox(std::string_view text) { return text.size() <= kLongestMailbox && is_dotted_words(text, "_-"); }

bool is_mail_domain(std::string_view text) {
  return text.size() + 1 + kLongestMailbox <= kLongestAddress && is_dotted_words(text, "-");
}

bool is_mail_address(std::string_view text) {
  const auto parts = split(text, '@');
  return parts.size() == 2 && parts[0].size() <= kLongestMailbox && is_dotted_words(parts[0], "_-+'#$&=") &&
         is_mail_domain(parts[1]);
}

}  // namespace gauger::settings
