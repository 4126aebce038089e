// The exporter's flags and its files.
#include <gtest/gtest.h>

#include "base/file.h"
#include "base/text.h"
#include "compat/exporter_flag_table.h"
#include "compat/exporter_flags.h"
#include "compat/exporter_web.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::compat {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using Lines = std::vector<std::string>;

ExporterOptions options_of(std::string_view line, const settings::Environment& environment = {}) {
  return read_exporter_options(line.empty() ? std::vector<std::string_view>{} : split(line, ' '), environment);
}

Lines names_of(const std::vector<Counter>& counters) {
  Lines names(counters.size());
  std::ranges::transform(counters, names.begin(), &Counter::name);
  return names;
}

TEST(ExporterFlags, TheDefaultsAreTheOriginals) {
  const auto options = options_of("");
  EXPECT_EQ(to_string(options.address), ":9400");
  EXPECT_EQ(options.series.counters_file, "/etc/dcgm-exporter/default-counters.csv");
  EXPECT_EQ(options.series.windows.period, 30s);
  EXPECT_EQ(options.series.windows.xids, 300s);
  EXPECT_EQ(
      options.own,
      (settings::Flags{{"embedded", {"true"}}, {"interval", {"5000ms"}}, {"kubernetes", {"off"}}, {"slurm", {"off"}}}));
  EXPECT_EQ(options.warnings, Lines{});
}

TEST(ExporterFlags, FollowGosRulesAndWinOverVariables) {
  const settings::Environment variables{{"DCGM_EXPORTER_INTERVAL", "7"}, {"DCGM_EXPORTER_NO_HOSTNAME", "true"}};
  for (const char* line : {"-c 250", "--c=250", "-collect-interval 250", "--collect-interval=250", "-c 1 -c 250"}) {
    EXPECT_EQ(options_of(line, variables).series.windows.period, 250ms) << line;
  }
  EXPECT_EQ(options_of("", variables).own.at("interval"), Lines{"10ms"});
  EXPECT_EQ(options_of("", variables).series.page.host_label, "");
  EXPECT_EQ(options_of("-n=false", variables).series.page.host_label, "Hostname");
  EXPECT_TRUE(options_of("-rbmn").series.page.dashes_in_model);
  EXPECT_EQ(options_of("-f -odd.csv").series.counters_file, "-odd.csv");
}

TEST(ExporterFlags, WhatIsNotServedGetsOneWarning) {
  const auto options = options_of("--fake-gpus -fake-gpus --new 5 --new --debug=false -s f -m ns:map stray -a [::1]:1",
                                  {{"DCGM_EXPORTER_USE_FAKE_GPUS", "true"}, {"DCGM_EXPORTER_CONTAINER_LABELS", "1"}});
  EXPECT_EQ(options.warnings,
            (Lines{"'--new' is unknown, and is ignored",
                   "'stray' is no flag, and is ignored; a switch takes its value as in -k=false",
                   "DCGM_EXPORTER_CONTAINER_LABELS is ignored: only the containers of pods are named, by -k",
                   "-m is ignored: mount the ConfigMap, and name its file with -f",
                   "-fake-gpus is ignored: --simulate makes devices up"}));
  EXPECT_EQ(to_string(options.address), "[::1]:1");
}

TEST(ExporterFlags, ABadValueNamesItsSource) {
  for (const char* line : {"-c 1s", "-c 0", "-x -5", "-d x", "-d g:", "-d g:3-1", "-d f+g", "-a 9400", "-n=maybe"}) {
    EXPECT_EQ(error_of([&] { options_of(line); }).substr(0, 4), std::string(line, 2) + ": ") << line;
  }
  EXPECT_EQ(error_of([] { options_of("-f"); }), "-f needs a value");
  EXPECT_EQ(error_of([] { options_of("", {{"DCGM_EXPORTER_NO_HOSTNAME", "2"}}); }),
            "DCGM_EXPORTER_NO_HOSTNAME: '2' is neither true nor false");
}

TEST(ExporterFlags, AnEnginesAddressIsAnAgents) {
  for (const auto& [given, address] : std::map<std::string, std::string>{
           {"h:1", "h:1"}, {"h", "h:9455"}, {"tcp://[::1]", "[::1]:9455"}, {"unix:///run/a", "unix:/run/a"}}) {
    const auto own = options_of("-r " + given).own;
    EXPECT_EQ(own.at("connect"), Lines{address});
    EXPECT_FALSE(own.contains("embedded"));
  }
  EXPECT_FALSE(options_of("--child", {{"DCGM_REMOTE_HOSTENGINE_INFO", "h"}}).own.contains("connect"));
}

TEST(CountersFile, IsReadAsPeopleWriteIt) {
  const auto counters = parse_counters(
      "\xEF\xBB\xBF# a \"comment\r\n\r\n,,\n  # indented\n\"# quoted, too\",,\n"
      "DCGM_FI_DEV_GPU_TEMP ,\tGauge, Hot, or \"not\" \\\r\n"
      "dcgm_sm_clock,counter,\" a, b \"\nDCGM_FI_DRIVER_VERSION, label\nDCGM_FI_DEV_BRAND, label, x",
      "f");
  EXPECT_EQ(counters.warnings, Lines{});
  ASSERT_EQ(names_of(counters.series), (Lines{"DCGM_FI_DEV_GPU_TEMP", "dcgm_sm_clock"}));
  EXPECT_EQ(counters.series[0].heading,
            "# HELP DCGM_FI_DEV_GPU_TEMP Hot, or \"not\" \\\\\n# TYPE DCGM_FI_DEV_GPU_TEMP gauge\n");
  EXPECT_EQ(counters.series[1].heading, "# HELP dcgm_sm_clock a, b\n# TYPE dcgm_sm_clock counter\n");
  EXPECT_EQ(names_of(counters.labels), (Lines{"DCGM_FI_DEV_BRAND", "DCGM_FI_DRIVER_VERSION"}));
}

TEST(CountersFile, ARowThatCannotBeServedIsAWarning) {
  const auto counters = parse_counters(
      "DCGM_FI_DEV_CPU_UTIL_TOTAL,gauge,x\nDCGM_FI_DEV_SERIAL,gauge,x\nDCGM_FI_DEV_XID_ERRORS,label,x\n"
      "DCGM_FI_DEV_FB_USED,summary,x\nDCGM_FI_DEV_FB_USED,gauge,x\n",
      "f");
  EXPECT_EQ(counters.warnings.size(), 5);
  ASSERT_EQ(counters.series.size(), 1);
  EXPECT_TRUE(counters.series[0].heading.ends_with(" untyped\n"));
  EXPECT_TRUE(counters.labels.empty());
}

TEST(CountersFile, AMalformedOneNamesItsLine) {
  const auto error = [](const std::string& text) { return error_of([&] { parse_counters(text, "f"); }); };
  EXPECT_EQ(error("\nA;gauge;x"), "f, line 2: 'A;gauge;x' is not `field, type, help text`, with commas between them");
  EXPECT_TRUE(error("A,guage,x").starts_with("f, line 1: 'guage' is not a type"));
  EXPECT_EQ(error("# nothing\n"), "f lists no field");
}

TEST(CountersFile, TheOtherRowsTellWhichUtilizationIsMeant) {
  const std::string row = "DCGM_FI_DEV_GPU_UTIL_RATIO,gauge,x\n";
  EXPECT_EQ(parse_counters(row, "f").series[0].field->unit.factor, 100);
  EXPECT_EQ(parse_counters(row + "DCGM_FI_DEV_FB_USED_BYTES,gauge,x", "f").series[0].field->unit.factor, 1);
}

TEST(CountersFile, TheDefaultSetHasTheOriginalsFields) {
  const auto counters = CountersFile("").read_if_changed();
  EXPECT_EQ(counters->series.size(), 25);
  EXPECT_EQ(names_of(counters->labels), Lines{"DCGM_FI_DRIVER_VERSION"});
  EXPECT_EQ(counters->warnings, Lines{});
}

TEST(WebConfig, NoGuardIsDroppedInSilence) {
  const test::Scratch scratch;
  const auto read = [&](std::string_view text) { return read_web_config(scratch.write("web.yml", text)); };
  const auto config = read("tls_server_config: {cert_file: c, key_file: /k, client_auth_type: RequireAnyClientCert}");
  EXPECT_EQ(config.tls.certificate_file, scratch.path() / "c");
  EXPECT_EQ(config.tls.key_file, "/k");
  EXPECT_TRUE(config.wants_client_certificates);
  EXPECT_EQ(config.warnings.size(), 1);
  EXPECT_TRUE(error_of([&] { read("\nbasic_auth_user: {}"); }).ends_with("line 2: unknown key 'basic_auth_user'"));
  EXPECT_TRUE(error_of([&] { read("basic_auth_users: {a: plain}"); }).ends_with("no bcrypt hash"));
  EXPECT_TRUE(error_of([&] { read("basic_auth_users: [a]"); }).ends_with("write `key: value` here"));
}

// The words in backquotes in one section of the manual.
std::set<std::string> manual_section(const std::string& heading) {
  const std::string manual = read_file(GAUGER_DOCS "/dcgm-exporter.md", 1 << 20);
  const std::size_t start = manual.find("# " + heading + "\n");
  const auto parts = split(std::string_view(manual).substr(start, manual.find("\n#", start) - start), '`');
  std::set<std::string> words;
  for (std::size_t at = 1; at < parts.size(); at += 2) words.emplace(parts[at]);
  return words;
}

TEST(ExporterManual, ListsTheFieldsThatAreServedAndNoOthers) {
  std::set<std::string> served;
  for (const CounterField& field : counter_fields()) {
    for (const std::string_view name : split(field.names, ' ')) {
      if (!name.starts_with("dcgm_")) served.emplace(name);
    }
  }
  EXPECT_EQ(manual_section("Fields that are served"), served);
  for (const std::string& name : manual_section("Fields that are not served")) {
    EXPECT_FALSE(served.contains(name)) << name;
  }
}

TEST(ExporterManual, ListsEachFlagUnderItsHeading) {
  for (const ExporterFlag& flag : exporter_flags()) {
    const bool is_served = flag.support != ExporterFlag::kUnserved;
    const auto words = manual_section(is_served ? "Flags" : "Flags that are not served");
    EXPECT_TRUE(words.contains("--" + std::string(flag.name))) << flag.name;
    EXPECT_TRUE(!is_served || flag.variable.empty() || words.contains(std::string(flag.variable))) << flag.variable;
  }
}

}  // namespace
}  // namespace gauger::compat
