#include "devices/sysfs.h"

#include "base/file.h"

namespace gauger::devices {
namespace {

// An attribute holds one page at most, and no page is larger.
constexpr std::size_t kLongestAttribute = 65'536;

}  // namespace

std::optional<std::string> read_attribute(const std::filesystem::path& file) {
  const auto text = try_read_file(file, kLongestAttribute);
  return text ? std::optional(std::string(trim(*text))) : std::nullopt;
}

std::optional<std::uint64_t> parse_hex(std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string_view value_in(std::string_view lines, std::string_view key, char separator) {
  for (const auto line : split(lines, '\n')) {
    if (line.size() > key.size() && line.starts_with(key) && line[key.size()] == separator) {
      return trim(line.substr(key.size() + 1));
    }
  }
  return {};
}

}  // namespace gauger::devices
