#include "host/proc_text.h"

#include <algorithm>

#include "base/text.h"

namespace gauger::host {

std::optional<Stat> parse_stat(std::string_view text) {
  // The name may hold anything, parentheses and newlines too.
  const auto open = text.find('(');
  const auto close = text.rfind(')');
  if (close == std::string_view::npos || open > close) return std::nullopt;

  // Fields have the numbers of proc(5), where the one after the name is the third.
  const auto fields = split(trim(text.substr(close + 1)), ' ');
  const auto number = [&](std::size_t field) {
    return field - 3 < fields.size() ? parse_number<std::uint64_t>(fields[field - 3]) : std::nullopt;
  };
  const auto flags = number(9);
  const auto threads = number(20);
  const auto start_ticks = number(22);
  if (!flags || !threads || !start_ticks) return std::nullopt;

  constexpr std::uint64_t kKernelThreadFlag = 0x0020'0000;
  return Stat{.name = std::string(text.substr(open + 1, close - open - 1)),
              .zombie = fields[0] == "Z" || fields[0] == "X",
              .kernel_thread = (*flags & kKernelThreadFlag) != 0,
              .parent = std::max(0, parse_number<int>(fields[1]).value_or(0)),
              .threads = *threads,
              .start_ticks = *start_ticks,
              .stack_address = number(28).value_or(0)};
}

std::optional<unsigned> parse_real_uid(std::string_view text) {
  // The kernel escapes a newline in the name, so no line can be forged.
  constexpr std::string_view kLabel = "\nUid:\t";
  const auto label = text.find(kLabel);
  if (label == std::string_view::npos) return std::nullopt;
  text.remove_prefix(label + kLabel.size());
  return parse_number<unsigned>(text.substr(0, text.find('\t')));
}

std::string_view parse_step_daemon_title(std::string_view text) {
  constexpr std::string_view kStart = "slurmstepd: [";
  if (!text.starts_with(kStart)) return {};
  text.remove_prefix(kStart.size());
  const auto job = text.substr(0, text.find('.'));
  return parse_number<std::uint32_t>(job) ? job : std::string_view{};
}

}  // namespace gauger::host
