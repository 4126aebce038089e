#include "sampler/stored.h"

#include <gtest/gtest.h>

#include <random>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "sampler/lines.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::sampler {
namespace {

using profile::Column;
using profile::Level;
using profile::Profile;
using profile::Recording;

const std::filesystem::path kFormat1 = GAUGER_SAMPLER_TESTS "/format-1.tsv";

std::string text_of(const std::filesystem::path& file) { return read_file(file, 1 << 24); }

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size())) {
    text.replace(at, old.size(), with);
  }
  return text;
}

bool are_same(const std::vector<double>& one, const std::vector<double>& other) {
  return std::ranges::equal(one, other, [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

class Stored : public testing::Test {
 protected:
  std::string saved(const Profile& profile) const {
    save_profile(profile, scratch.path() / "saved.tsv");
    return text_of(scratch.path() / "saved.tsv");
  }
  Profile loaded(std::string_view text) const { return load_profile(scratch.write("given.tsv", text)); }
  // What follows the file's name.
  std::string complaint(std::string_view text) const {
    return replaced(test::error_of([&] { loaded(text); }), (scratch.path() / "given.tsv").string(), "");
  }

  test::Scratch scratch;
  const std::string clean = text_of(kFormat1);
};

TEST_F(Stored, FormatOneOpensForEver) {
  const Profile nodes = load_profile(kFormat1);
  ASSERT_EQ(nodes.size(), 2);
  const profile::Description expected{
      .node = "gpu01",
      .pid = 4242,
      .uid = 1000,
      .slurm_job = "77",
      .sampler_pid = 4250,
      .interval = Duration{1000},
      .affinity = {0, 1, 4},
      .system_cpus = 8,
      .levels = {{Level::kProcess, {2.5, 8ULL << 30, 1 << 30}}, {Level::kSystem, {8, std::nullopt}}},
      .devices = {{"GPU-0a", 3, "nvidia", "Tesla™ V100", 16ULL << 30}},
      .simulated = true,
      .own_collectors = {"queue"},
      .columns = {{"process.cpu_seconds", Column::Kind::kCounter}, {"queue.depth", Column::Kind::kGauge, "=jobs\t"}}};
  EXPECT_EQ(nodes[0].description(), expected);
  EXPECT_EQ(nodes[0].notes(), std::vector<std::string>{"one\ntwo \\"});

  const auto& rows = nodes[0].rows();
  ASSERT_EQ(rows.size(), 3);
  EXPECT_TRUE(are_same(rows[0].values, {0, profile::kUnknown}));
  EXPECT_EQ(rows[1].values, (std::vector{6, 7.5}));
  EXPECT_EQ(rows[1].merged, (std::vector<double>{4, 1, 2, 0, 5, 9, 3}));
  EXPECT_EQ(std::tuple(rows[2].time, rows[2].monotonic, rows[2].ticks, rows[2].missed, rows[2].marks),
            std::tuple(1700000006.5, 106.25, 5, 1, 1));
  EXPECT_EQ(rows[2].values, (std::vector{8.125, 1e-7}));
  EXPECT_TRUE(rows[2].merged.empty());

  EXPECT_EQ(nodes[1].description(), profile::Description{.node = "gpu02"});
  EXPECT_TRUE(nodes[1].rows().empty());
  EXPECT_EQ(saved(nodes), clean);
}

TEST_F(Stored, MergedRowsAndAnyTextComeBackExactly) {
  std::mt19937_64 random(4);
  const auto any_text = [&] {
    std::string text(random() % 6, ' ');
    for (char& c : text) c = random() % 2 == 0 ? static_cast<char>(random()) : "\\\t -=x#\r"[random() % 8];
    return text;
  };
  Recording node(200'000);
  profile::Description description{.node = any_text(), .interval = Duration{100}};
  for (int i = 0; i < 50; ++i) {
    description.columns.push_back({std::to_string(i) + "." + any_text(), Column::Kind::kGauge, any_text()});
    description.devices.push_back({any_text(), i, any_text(), any_text()});
    node.note(any_text());
  }
  node.describe(description);
  for (int tick = 0; tick < 1000; ++tick) {
    profile::Row row{
        .time = 1.7e9 + tick * 0.1, .monotonic = tick * 0.1, .ticks = tick, .values = std::vector<double>(50)};
    for (double& value : row.values)
      value = random() % 9 == 0 ? profile::kUnknown : static_cast<double>(random()) / 3e9;
    node.add(row);
  }
  ASSERT_FALSE(node.rows()[1].merged.empty());

  const std::string text = saved({node});
  const std::string spaced = replaced(replaced(text, "\t", " "), "\n", " ");
  EXPECT_TRUE(printable(spaced) == spaced);
  EXPECT_EQ(text.find("\t="), std::string::npos);
  const Recording back = loaded(text).at(0);
  EXPECT_EQ(back.description(), description);
  EXPECT_EQ(back.notes(), node.notes());
  EXPECT_TRUE(std::ranges::equal(back.rows(), node.rows(), [](const auto& one, const auto& other) {
    return one.monotonic == other.monotonic && are_same(one.values, other.values) && are_same(one.merged, other.merged);
  }));
}

TEST_F(Stored, EditorsAndLaterReleasesChangeNothing) {
  for (const std::string& text :
       {replaced(clean, "\n", "\r\n"), "\xEF\xBB\xBF" + clean, clean.substr(0, clean.size() - 1),
        replaced(clean, "\n", " \n\n"), replaced(clean, "\n", "\t\t\n"), replaced(clean, "\tnvidia\t", "\t nvidia \t"),
        "# run 3\n" + clean + "# good", replaced(clean, "ready\n", "kernel\t6.1\nready\nspan\t1\t2\n"),
        replaced(clean, "\t4242", "\t4242\tmore")}) {
    EXPECT_EQ(saved(loaded(text)), clean) << text;
  }
}

TEST_F(Stored, AFileCutAnywhereIsRefused) {
  for (std::size_t length = clean.find('\n'); length + 1 < clean.size(); ++length) {
    const std::string text = clean.substr(0, length);
    const auto line = std::to_string(std::ranges::count(text, '\n') + 1);
    EXPECT_EQ(complaint(text), ", line " + line + ": the file is cut short: its last line is not 'end'");
  }
}

TEST_F(Stored, DamageIsNamedWithItsLine) {
  const std::string not_ours =
      ", line 1: these are not gauger's samples, which start with 'gauger-samples' and a tab, in UTF-8";
  const std::vector<std::array<std::string, 3>> cases{
      {"\t", "    ", not_ours},
      {"gauger-samples\t1", "time,memory", not_ours},
      {"samples\t1", "samples\t2",
       ", line 1: these samples are in format 2, and this gauger reads format 1; upgrade gauger"},
      {"pid\t4242", "pid 4242", ", line 3: 'pid 4242' is no kind of line; a line's fields are separated by tabs"},
      {"\t1000\naff", "\t-5\naff", ", line 7: this 'interval_ms' line has a negative count"},
      {"\t2.5\t8589934592", "", ", line 11: this 'level' line has too few fields"},
      {"counter", "meter", ", line 15: a column is a gauge or a counter, not 'meter'"},
      {"queue.depth", "process.cpu_seconds", ", line 17: two columns are named 'process.cpu_seconds'"},
      {"ready\nnote\tone", "note\tone", ", line 17: 'note' comes before the line 'ready'"},
      {"\\x5c", "\\n", ", line 18: '\\n' is not an escape; write a backslash as \\x5c"},
      {"note\tone", "column\ta\tgauge\t", ", line 18: 'column' comes after the line 'ready'"},
      {"8.125", "8,125", ", line 21: '8,125' is not a number"},
      {"\t8.125", "", ", line 21: the row has 6 fields, not 7"},
      {"106.25", "1", ", line 21: the row is earlier than the one before it"},
      {"ready\nnote\tthe", "#", ", line 33: the node above has no line 'ready'"},
      {"end\n", "end\nend\n", ", line 35: there is more after the line 'end'"},
      {"gpu01", std::string(kLongestLine, 'x'), ", line 2: the line is longer than the limit of 8,388,608 bytes"},
  };
  for (const auto& [old, with, expected] : cases) EXPECT_EQ(complaint(replaced(clean, old, with)), expected);
  EXPECT_EQ(complaint(""), ", line 1: the file is empty");
}

TEST_F(Stored, LimitsAreKept) {
  const std::string columns = join(std::vector(kMostColumns + 1, std::string_view("column\ta\tgauge\n")), "");
  EXPECT_EQ(complaint("gauger-samples\t1\n" + columns), ", line 65538: a node has at most 65,536 'column' lines");

  const auto file = scratch.write("long.tsv", clean);
  std::filesystem::resize_file(file, (1 << 30) + 1);
  EXPECT_EQ(test::error_of([&] { load_profile(file); }),
            file.string() + " is longer than the limit of 1,073,741,824 bytes");
}

TEST_F(Stored, AFailedSaveNamesTheFileAndLeavesNothing) {
  const auto folder = scratch.write("taken/file", "").parent_path();
  EXPECT_EQ(test::error_of([&] { save_profile(load_profile(kFormat1), folder); }),
            "cannot write " + folder.string() + ": Is a directory");
  EXPECT_EQ(names_in(scratch.path()), std::vector<std::string>{"taken"});
  EXPECT_EQ(test::error_of([&] { load_profile(folder); }), "cannot read " + folder.string() + ": Is a directory");
}

}  // namespace
}  // namespace gauger::sampler
