#include "devices/kernel_log_record.h"

#include "base/text.h"
#include "devices/pci_address.h"

namespace gauger::devices {
namespace {

// The facility is the priority over 8. What a program writes to /dev/kmsg never gets the kernel's, which is 0.
constexpr unsigned kKernelPriorities = 8;
constexpr int kFallenOffTheBus = 79;
constexpr std::uint64_t kCenturyInMicroseconds = 100ULL * 365 * kDay * 1'000'000;

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes what is before `end`, or all, off the front of `text`, and `end` with it.
std::string_view take_until(std::string_view& text, std::string_view end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(taken.size());
  skip(text, end);
  return taken;
}

// What follows `Xid (`: `PCI:0000:05:00 GPU-I:05): 94, pid=7, name=python, TEXT`.
std::optional<HeardXid> numbered_xid(std::string_view rest) {
  skip(rest, "PCI:");
  std::string_view place = take_until(rest, "): ");
  const auto address = pci_address_in(place);
  const auto code = parse_number<int>(trim(take_until(rest, ",")));
  if (!address || !code || *code < 0) return std::nullopt;

  HeardXid xid{.source = HeardXid::kXidLine, .report = {.code = *code}, .pci_address = *address};
  take_until(place, " GPU-I:");
  xid.report.instance = parse_number<int>(take_until(place, " "));
  if (skip(rest, " pid=")) xid.report.pid = parse_number<int>(take_until(rest, ","));
  if (xid.report.pid <= 0) xid.report.pid.reset();
  if (skip(rest, " name=")) take_until(rest, ",");
  xid.report.text = valid_utf8(trim(rest));
  return xid;
}

// `GPU ADDRESS: GPU has fallen...`, `GPU at ADDRESS has fallen...`, or `The NVIDIA GPU ADDRESS` and more lines.
std::optional<HeardXid> fallen_gpu(std::string_view rest) {
  skip(rest, "The NVIDIA ");
  if (!skip(rest, "GPU ")) return std::nullopt;
  skip(rest, "at ");
  skip(rest, "PCI:");
  const auto address = pci_address_in(rest);
  if (!address || rest.find("fallen off the bus") == std::string_view::npos) return std::nullopt;
  return HeardXid{.source = HeardXid::kFallenLine,
                  .report = {.code = kFallenOffTheBus, .text = "GPU has fallen off the bus."},
                  .pci_address = *address};
}

}  // namespace

std::optional<HeardXid> xid_in_record(std::string_view line) {
  std::string_view head = take_until(line, ";");
  // Only at the very start: the kernel's other messages quote names that users choose.
  if (!skip(line, "NVRM: ")) return std::nullopt;
  const auto priority = parse_number<unsigned>(take_until(head, ","));
  take_until(head, ",");
  const auto stamp = parse_number<std::uint64_t>(take_until(head, ","));
  if (!priority || *priority >= kKernelPriorities || !stamp || *stamp > kCenturyInMicroseconds) return std::nullopt;

  auto xid = skip(line, "Xid (") ? numbered_xid(line) : fallen_gpu(line);
  // The stamp counts from boot and leaves out suspensions, as the steady clock does.
  if (xid) xid->at = std::chrono::steady_clock::time_point{std::chrono::microseconds{*stamp}};
  return xid;
}

}  // namespace gauger::devices
