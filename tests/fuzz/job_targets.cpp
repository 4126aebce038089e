// What Slurm prints and reads, and tables of jobs.

#include "base/hostlist.h"
#include "base/text.h"
#include "checks.h"
#include "imports/limits.h"
#include "imports/readers.h"
#include "model/field.h"
#include "owners/gres_conf.h"
#include "owners/slurm_text.h"
#include "targets.h"

namespace gauger::fuzz {
namespace {

void check_claim(const Claim& claim) {
  expect(claim.held.from >= 0 && claim.held.from <= claim.held.to && claim.held.to <= kEndOfTime,
         "a run's time fits the books");
  Share held = 0;
  for (const auto& [model, count] : claim.devices) {
    expect(count >= 0 && valid_utf8(model) == model, "devices have a count, and a model in UTF-8");
    held += count;
  }
  expect(held <= imports::kMostDevices * kWhole, "a run's devices are within the limit");
  expect(!claim.run.key.empty(), "a run has a key");
  for (const Field field : kRunFields) {
    expect(valid_utf8(value_of(claim.run, field)) == value_of(claim.run, field), "a run's names are UTF-8");
  }
  never_refused([&] { count_hosts(claim.nodes); });
}

void import_table(decltype(imports::read_csv) read, std::string_view input) {
  static const settings::Zone zone("Europe/Oslo");
  const imports::Options options{
      .source = write_file("table", input), .zone = zone, .shards_per_gpu = 8, .now = 1'800'000'000};
  std::int64_t claims = 0;
  const auto take = [&](Claim&& claim) {
    check_claim(claim);
    ++claims;
  };
  const imports::Summary summary = read(options, {.claim = take});
  expect(claims <= summary.rows, "no row is billed twice");
  expect(claims == summary.rows || !summary.passed_over.empty(), "no row is left out without a word");
  for (const std::string& warning : summary.warnings) expect(printable(warning) == warning, "a warning is printable");
}

void check_resources(const std::vector<owners::Gres>& resources) {
  for (const owners::Gres& gres : resources) {
    expect(gres.count > 0, "a resource has a count");
    expect(std::ranges::all_of(gres.indices, [](int index) { return index >= 0; }), "an index is not negative");
  }
}

}  // namespace

void sacct(std::string_view input) { import_table(imports::read_sacct, input); }

void csv(std::string_view input) { import_table(imports::read_csv, input); }

void slurm_output(std::string_view input) {
  constexpr std::string_view kMark = "@";
  unless_refused([&] {
    for (const owners::JobRow& job : owners::parse_jobs(input, kMark, "n1")) {
      for (const auto& time : {job.run.submitted, job.start, job.end}) {
        expect(!time || (*time >= 0 && *time <= kEndOfTime), "a job's times fit the books");
      }
    }
  });
  unless_refused([&] {
    const auto node = owners::parse_node(input, kMark).value_or(owners::NodeRow{});
    check_resources(node.configured);
    check_resources(node.used);
  });
  owners::parse_setting(input, "ClusterName");
  check_resources(owners::parse_resources(input, kMark, {.owner = {.job = "3"}, .submitted = 9}, "n1").gres);
}

void gres_conf(std::string_view input) {
  // It would read this machine's files. A backslash can join the word's parts.
  std::string letters = to_lower(input);
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  if (letters.find("include") != std::string::npos) return;
  if (input.find('\\') != std::string_view::npos && input.find('#') != std::string_view::npos) return;

  std::size_t files = 0;
  for (const auto& line : owners::read_gres_conf(write_file("gres.conf", input), "n1", "lab").lines) {
    expect(line.count >= 0, "a count is not negative");
    for (const auto& device : line.devices) files += device.size();
  }
  expect(files <= kMostHosts, "a short file does not fill the memory");
}

}  // namespace gauger::fuzz
