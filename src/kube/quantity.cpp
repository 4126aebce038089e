#include "kube/quantity.h"

#include <limits>
#include <string>

#include "base/text.h"

namespace gauger::kube {
namespace {

__extension__ using Wide = unsigned __int128;

struct Scale {
  int tens = 0;
  int twos = 0;
};

std::optional<Scale> scale_of(std::string_view suffix) {
  constexpr std::string_view kDecimal = "num kMGTPE";
  constexpr std::string_view kBinary = " KMGTPE";
  if (suffix.empty()) return Scale{};
  if (suffix[0] == ' ') return std::nullopt;
  if (const std::size_t at = kDecimal.find(suffix[0]); suffix.size() == 1 && at != std::string_view::npos) {
    return Scale{.tens = 3 * static_cast<int>(at) - 9};
  }
  if (const std::size_t at = kBinary.find(suffix[0]); suffix.substr(1) == "i" && at != std::string_view::npos) {
    return Scale{.twos = 10 * static_cast<int>(at)};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const auto tens = parse_number<std::int8_t>(suffix.substr(suffix.substr(1).starts_with('+') ? 2 : 1));
  return tens ? std::optional(Scale{.tens = *tens}) : std::nullopt;
}

std::optional<std::int64_t> scaled_quantity(std::string_view text, int more_tens) {
  constexpr Wide kLargest = std::numeric_limits<std::int64_t>::max();
  if (text.starts_with('+')) text.remove_prefix(1);
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.")));
  auto scale = scale_of(text.substr(digits.size()));
  if (!scale) return std::nullopt;
  scale->tens += more_tens;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    scale->tens -= static_cast<int>(digits.size() - point);
  }
  const auto mantissa = parse_number<std::uint64_t>(digits);
  if (!mantissa) return std::nullopt;
  Wide value = Wide{*mantissa} << scale->twos;
  for (int tens = scale->tens; tens > 0 && value <= kLargest; --tens) value *= 10;
  for (int tens = scale->tens; tens < 0; ++tens) value = (value + 9) / 10;
  return value <= kLargest ? std::optional(static_cast<std::int64_t>(value)) : std::nullopt;
}

}  // namespace

std::optional<std::int64_t> whole_quantity(std::string_view text) { return scaled_quantity(text, 0); }
std::optional<std::int64_t> thousandths_quantity(std::string_view text) { return scaled_quantity(text, 3); }

}  // namespace gauger::kube
