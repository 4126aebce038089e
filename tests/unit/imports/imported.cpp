#include "imported.h"

#include "base/error.h"
#include "support/scratch.h"

namespace gauger::imports {
namespace {

Imported import_with(decltype(read_csv) read, std::string_view content, Options options) {
  const test::Scratch scratch;
  options.source = scratch.write("in", content);
  Imported imported;
  try {
    imported.summary = read(options, {.claim = [&](Claim&& claim) { imported.claims.push_back(std::move(claim)); }});
  } catch (const Error& error) {
    std::string_view message = error.what();
    if (message.starts_with(options.source)) message.remove_prefix(scratch.path().string().size() + 1);
    imported = {.error = std::string(message)};
  }
  return imported;
}

}  // namespace

const Claim& Imported::claim() const {
  if (claims.size() != 1) throw Error(std::to_string(claims.size()) + " claims; " + error);
  return claims.front();
}

double Imported::hours() const {
  if (!error.empty()) throw Error(error);
  double seconds = 0;
  for (const Claim& each : claims) {
    for (const auto& device : each.devices) seconds += share_to_ratio(device.count * each.held.length());
  }
  return seconds / kHour;
}

std::vector<std::string> Imported::keys() const {
  if (!error.empty()) throw Error(error);
  std::vector<std::string> found(claims.size());
  std::ranges::transform(claims, found.begin(), [](const Claim& each) { return each.run.key; });
  return found;
}

Options in_zone(std::string_view zone) { return {.zone = settings::Zone(zone), .now = kMidnight + 400 * kDay}; }

Imported from_sacct(std::string_view content, Options options) {
  return import_with(read_sacct, content, std::move(options));
}

Imported from_csv(std::string_view content, Options options) {
  return import_with(read_csv, content, std::move(options));
}

}  // namespace gauger::imports
