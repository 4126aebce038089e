// Files that users edit and pass around.

#include "base/text.h"
#include "checks.h"
#include "compat/counters_file.h"
#include "profile/rates.h"
#include "profile/summary_json.h"
#include "sampler/lines.h"
#include "sampler/stored.h"
#include "targets.h"
#include "wire/json.h"

namespace gauger::fuzz {
namespace {

// As `save_profile` writes it, which would wait for the disk.
std::string text_of(const profile::Profile& profile) {
  std::string lines;
  for (const profile::Recording& node : profile) {
    const auto writer = sampler::table_writer([&](std::string_view more) { lines += more; });
    writer->describe(node.description());
    for (const std::string& note : node.notes()) writer->note(note);
    for (const profile::Row& row : node.rows()) writer->add(row);
  }
  return lines + "end\n";
}

}  // namespace

void counters_file(std::string_view input) {
  const compat::Counters counters = compat::parse_counters(input, "counters.csv");
  for (const compat::Counter& counter : counters.series) {
    const auto lines = split(counter.heading, '\n');
    expect(lines.size() == 3 && printable(lines[0]) == lines[0] && lines[1].starts_with("# TYPE " + counter.name + " "),
           "a heading is a HELP line and a TYPE line");
  }
  for (const auto* list : {&counters.series, &counters.labels}) {
    for (const compat::Counter& counter : *list) {
      expect(counter.field != nullptr && std::ranges::count(*list, counter.name, &compat::Counter::name) == 1,
             "each field is known, and served once");
    }
  }
  for (const std::string& warning : counters.warnings) expect(printable(warning) == warning, "a warning is printable");
}

void samples_file(std::string_view input) {
  const profile::Profile profile = sampler::load_profile(write_file("samples.tsv", input));
  const std::string saved = text_of(profile);
  never_refused(
      [&] { expect(text_of(sampler::load_profile(write_file("samples.tsv", saved))) == saved, "samples read back"); });

  for (const auto& [level, capacity] : profile.front().description().levels) {
    std::string json;
    profile::JsonWriter writer(json);
    write_members(writer.open('{'), profile::summarize(profile, level, {profile::Window{}}, {}));
    writer.close('}');
    expect(wire::Json::accept(json), "a summary is JSON");
    const profile::Table rates = profile::rates_of(profile, level);
    expect(rates.cells.size() % rates.columns.size() == 0, "rates come in whole rows");
  }
}

}  // namespace gauger::fuzz
