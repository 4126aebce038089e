// Single values, as flags, requests and cells have them.

#include "base/hostlist.h"
#include "base/text.h"
#include "checks.h"
#include "http/address.h"
#include "http/target.h"
#include "imports/numbers.h"
#include "imports/stamp.h"
#include "profile/json_writer.h"
#include "sampler/fields.h"
#include "settings/zone.h"
#include "targets.h"
#include "wire/json.h"

namespace gauger::fuzz {

void text(std::string_view input) {
  const std::string valid = valid_utf8(input);
  expect(wire::Json::parse(wire::dump(valid)) == valid, "mended text is UTF-8 to nlohmann_json too");
  const std::string safe = printable(input);
  expect(printable(safe) == safe && std::ranges::none_of(safe, [](unsigned char c) { return c < ' '; }),
         "printable text has no control character");

  std::string json;
  profile::JsonWriter(json).text(input);
  expect(wire::Json::parse(json) == valid, "the core's JSON reads back");

  std::string line = "note";
  sampler::append_text_field(line, input);
  never_refused([&] { expect(sampler::Fields(line).text() == input, "a samples file's text reads back"); });
}

void duration(std::string_view input) {
  std::optional<Seconds> in_a_cell;
  unless_refused([&] { in_a_cell = imports::Numbers().duration(input, imports::Numbers::TwoParts::kAmbiguous); });
  expect(!in_a_cell || (*in_a_cell >= 0 && *in_a_cell <= kEndOfTime), "a cell's duration fits the books");

  const Duration length = parse_duration(input);
  expect(length.count() >= 0 && length <= std::chrono::seconds{kEndOfTime}, "a duration fits the books");
  expect(!in_a_cell || std::abs(in_seconds(length) - static_cast<double>(*in_a_cell)) < 1,
         "a flag and a cell read a duration alike");
  never_refused([&] {
    const Duration shown = parse_duration(format_duration(length));
    expect(shown <= length && 2 * shown >= length, "a duration is shown rounded down");
  });
}

void timestamp(std::string_view input) {
  // Its clocks change by half an hour.
  static const settings::Zone zone("Australia/Lord_Howe");
  imports::DateOrder order;
  std::optional<imports::Stamp> stamp;
  unless_refused([&] { stamp = imports::parse_stamp(input, order); });

  const Seconds time = zone.parse(input);
  expect(time >= 0 && time <= kEndOfTime, "a time fits the books");
  never_refused([&] { expect(zone.parse(zone.format(time)) == time, "a time reads back"); });
  if (stamp && stamp->offset && time > 0) {
    expect(stamp->wall - cctz::civil_second() - *stamp->offset == time, "a flag and a cell read a time alike");
  }
}

void hostlist(std::string_view input) {
  const std::size_t count = count_hosts(input);
  expect(count <= kMostHosts, "a list is within its limit");
  // More take long, and are no different.
  if (count > 256) return;
  never_refused([&] {
    const auto names = expand_hostlist(input);
    expect(names.size() == count, "a list has as many names as were counted");
    for (const std::string& name : names) {
      expect(!name.empty() && name.find_first_of("[],") == std::string::npos, "each is one name");
    }
  });
}

void url(std::string_view input) {
  http::names_loopback(input);
  unless_refused([&] {
    const http::Address address = http::parse_address(input);
    never_refused([&] { expect(http::parse_address(to_string(address)) == address, "an address reads back"); });
  });
  // Beast lets no control character into a request's line.
  if (input.find('\0') != std::string_view::npos) return;
  const http::Target target = http::parse_target(input);
  never_refused([&] { expect(http::parse_target(to_string(target)) == target, "a request's target reads back"); });
}

}  // namespace gauger::fuzz
