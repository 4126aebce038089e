// libFuzzer changes bytes, and so seldom spells a number at the edge of its type, or one that agrees with another.

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace gauger::fuzz {
namespace {

// clang-format off
constexpr auto kEdgeNumbers = std::to_array<std::string_view>({
    "0", "1", "2", "-1", "255", "65535", "65536", "2147483647", "2147483648", "-2147483648", "4294967295", "4294967296",
    "7258118400", "9007199254740993", "9223372036854775807", "-9223372036854775808", "18446744073709551615",
    "0.5", "1e18", "1e19", "1e308", "-1e308", "1e-308"});
// clang-format on

// The first run of digits from a random place on. Empty if there is none.
std::string_view some_number_in(std::string_view text, std::minstd_rand& random) {
  constexpr std::string_view kDigits = "0123456789";
  const std::size_t digit = text.find_first_of(kDigits, random() % (text.size() + 1));
  if (digit == std::string_view::npos) return {};
  text.remove_prefix(text.find_last_not_of(kDigits, digit) + 1);
  return text.substr(0, text.find_first_not_of(kDigits));
}

}  // namespace
}  // namespace gauger::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  using namespace gauger::fuzz;
  std::minstd_rand random(seed);
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::string_view number = random() % 2 == 0 ? some_number_in(text, random) : "";
  if (number.empty()) return LLVMFuzzerMutate(data, size, room);
  const auto other = random() % 4 == 0 ? some_number_in(text, random) : kEdgeNumbers[random() % kEdgeNumbers.size()];
  std::string changed(text);
  changed.replace(static_cast<std::size_t>(number.data() - text.data()), number.size(), other);
  return changed.copy(reinterpret_cast<char*>(data), room);
}
