#include "host/usage_text.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/scanning.h"
#include "base/text.h"

namespace gauger::host {
namespace {

// Counted from 1.
std::string_view word_at(std::string_view text, int place) {
  while (--place > 0) take_word(text);
  return take_word(text);
}

std::optional<std::string_view> after_start(std::string_view text, std::string_view start, char separator) {
  for (auto at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
    if (at == 0 || text[at - 1] == separator) return text.substr(at + start.size());
  }
  return std::nullopt;
}

std::optional<std::int64_t> parse_count(std::string_view word) {
  const auto count = parse_number<std::int64_t>(word);
  return count >= 0 ? count : std::nullopt;
}

CpuTime clock_tick() { return CpuTime{std::chrono::seconds{1}} / ::sysconf(_SC_CLK_TCK); }

}  // namespace

std::optional<Family> parse_family(std::string_view text) {
  auto stat = parse_stat(text);
  if (!stat) return std::nullopt;
  text.remove_prefix(text.rfind(')') + 1);
  // By their numbers in proc(5).
  std::array<std::string_view, 34> fields;
  for (std::size_t field = 3; field < fields.size(); ++field) fields[field] = take_word(text);
  const auto number = [&](std::size_t field) { return parse_count(fields[field]).value_or(0); };
  const auto sum = [&](std::size_t one, std::size_t other) {
    return static_cast<std::uint64_t>(number(one)) + static_cast<std::uint64_t>(number(other));
  };
  // 292 years. An init that reaps a large node's work for long enough gets there.
  const auto most_ticks = static_cast<std::uint64_t>(CpuTime::max() / clock_tick());

  Family family{*std::move(stat)};
  family.being_reaped = fields[3] == "X";
  family.process_group = static_cast<int>(number(5));
  family.session = static_cast<int>(number(6));
  family.reaped_faults = sum(11, 13);
  family.reaped_cpu = static_cast<std::int64_t>(std::min(sum(16, 17), most_ticks)) * clock_tick();
  family.ignores_children = (number(33) >> (SIGCHLD - 1) & 1) != 0;
  return family;
}

CpuTime reaped_cpu_rounding() { return 2 * clock_tick(); }

Io& Io::operator+=(const Io& other) {
  for (std::size_t each = 0; each < counts.size(); ++each) counts[each] += other.counts[each];
  return *this;
}

Io Io::beyond(const Io& other) const {
  Io excess;
  for (std::size_t each = 0; each < counts.size(); ++each) {
    excess.counts[each] = std::max<std::int64_t>(0, counts[each] - other.counts[each]);
  }
  return excess;
}

std::optional<Io> parse_io(std::string_view text) {
  static constexpr std::array<std::string_view, 4> kLabels{"read_bytes:", "write_bytes:", "syscr:", "syscw:"};
  Io io;
  for (std::size_t each = 0; each < kLabels.size(); ++each) {
    const auto count = parse_labelled(text, kLabels[each]);
    if (!count) return std::nullopt;
    io.counts[each] = *count;
  }
  return io;
}

std::optional<std::int64_t> parse_resident_pages(std::string_view text) { return parse_count(word_at(text, 2)); }

std::optional<int> parse_last_pid(std::string_view text) {
  // A sandbox that only imitates the file gives 0.
  const auto pid = parse_number<int>(word_at(text, 5));
  return pid > 0 ? pid : std::nullopt;
}

std::optional<std::int64_t> parse_labelled(std::string_view text, std::string_view label) {
  return parse_count(word_at(after_start(text, label, '\n').value_or(""), 1));
}

std::string_view parse_variable(std::string_view environment, std::string_view name) {
  const auto rest = after_start(environment, std::string(name) + '=', '\0').value_or("");
  return rest.substr(0, rest.find('\0'));
}

std::optional<int> parse_rank(std::string_view environment) {
  // The innermost launcher first: all of torchrun's workers inherit one SLURM_PROCID.
  for (const auto* name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"}) {
    if (const auto rank = parse_number<int>(parse_variable(environment, name)); rank >= 0) return rank;
  }
  return std::nullopt;
}

}  // namespace gauger::host
