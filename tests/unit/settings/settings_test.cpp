#include "settings/settings.h"

#include <gmock/gmock.h>

#include "settings/places.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace gauger::settings {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;

class SettingsFile : public testing::Test {
 protected:
  Settings read(std::string_view text, const Flags& flags = {}, Environment environment = {}) {
    environment["GAUGER_CONFIG"] = scratch.write("gauger.yaml", text);
    return load(flags, environment);
  }
  std::string refusal(std::string_view text) {
    return error_of([&] { read(text); });
  }

  test::Scratch scratch;
};

TEST_F(SettingsFile, XidClassesAreAListOrAMap) {
  const std::map<int, XidClass> wanted{{94, XidClass::kFailure}, {109, XidClass::kApplication}};
  EXPECT_EQ(read("xid_classes: [109=application, 94 = Failure]").health.xid_classes, wanted);
  EXPECT_EQ(read("xid_classes: {109: application, 94: failure}").health.xid_classes, wanted);
  EXPECT_EQ(read("", {}, {{"GAUGER_XID_CLASSES", "109=application, 94=failure"}}).health.xid_classes, wanted);
  EXPECT_THAT(refusal("xid_classes: {109: harmless}"), HasSubstr("ignored, application, warning, failure"));
  EXPECT_THAT(refusal("xid_classes: [x=warning]"), HasSubstr("not a whole number"));
}

TEST_F(SettingsFile, LimitsAreWholeNumbersAndUnsetByDefault) {
  EXPECT_EQ(read("max_power: 700", {{"max-retired-pages", {"0"}}}).limits, (PolicyLimits{0, std::nullopt, 700}));
  EXPECT_THAT(refusal("max_temperature: -1"), HasSubstr("not a whole number"));
}

TEST_F(SettingsFile, FlagsWinOverVariablesAndVariablesOverTheFile) {
  const auto settings = read("interval: 5s\ncluster: file\nnode_name: file\n", {{"interval", {"250ms"}}},
                             {{"GAUGER_INTERVAL", "2"}, {"GAUGER_CLUSTER", "variable"}});
  EXPECT_EQ(settings.interval, 250ms);
  EXPECT_EQ(settings.cluster, "variable");
  EXPECT_EQ(settings.node_name, "file");
}

TEST_F(SettingsFile, NodeNameIsHonouredAfterOurOwnVariable) {
  EXPECT_EQ(read("node_name: file", {}, {{"NODE_NAME", "pod"}}).node_name, "pod");
  EXPECT_EQ(read("", {}, {{"NODE_NAME", "pod"}, {"GAUGER_NODE_NAME", "ours"}}).node_name, "ours");
}

TEST_F(SettingsFile, AListMayBeOneValueOrSeveral) {
  EXPECT_THAT(read("listen: :1").listen, ElementsAre(":1"));
  EXPECT_THAT(read("listen: [':1', 'unix:/a']").listen, ElementsAre(":1", "unix:/a"));
  EXPECT_THAT(read("listen: :1", {}, {{"GAUGER_LISTEN", ":2, :3"}}).listen, ElementsAre(":2", ":3"));
}

TEST_F(SettingsFile, PathsStartAtTheFileOrAtHome) {
  const auto settings = read("ledger: books.db\ntoken_file: ~/token\nsocket: /a.sock", {}, {{"HOME", "/home/u"}});
  EXPECT_EQ(settings.ledger, scratch.path() / "books.db");
  EXPECT_EQ(settings.token_file, "/home/u/token");
  EXPECT_EQ(settings.socket, "/a.sock");
}

TEST_F(SettingsFile, APathThatMayBeAWordStartsAtTheFileToo) {
  const auto paths = read("kernel_log: kern.log\ndcgm_counters: counters.csv");
  EXPECT_EQ(paths.kernel_log, scratch.path() / "kern.log");
  EXPECT_EQ(paths.dcgm_counters, (scratch.path() / "counters.csv").string());

  const auto words = read("kernel_log: Off\ndcgm_counters: default");
  EXPECT_EQ(words.kernel_log, std::filesystem::path());
  EXPECT_EQ(words.dcgm_counters, "default");
}

TEST_F(SettingsFile, OnlyALedgerNamedForThisCommandIsChosen) {
  EXPECT_FALSE(read("ledger: a.db").ledger_is_chosen);
  EXPECT_TRUE(read("", {{"ledger", {"a.db"}}}).ledger_is_chosen);
  EXPECT_TRUE(read("", {}, {{"GAUGER_LEDGER", "a.db"}}).ledger_is_chosen);
  EXPECT_TRUE(load({{"config", {scratch.write("own.yaml", "ledger: a.db")}}}, {}).ledger_is_chosen);
}

TEST_F(SettingsFile, PricesBeginInTheFilesOwnZone) {
  const auto list = read(
                        "prices:\n- {model: a100, qos: high, from: 2026-01-01, per_hour: 2.35}\n- per_hour: 0\n"
                        "timezone: Europe/Oslo\ncurrency: NOK\n",
                        {{"timezone", {"Asia/Tokyo"}}})
                        .prices;
  ASSERT_EQ(list.prices.size(), 2);
  EXPECT_EQ(list.currency, "NOK");
  EXPECT_EQ(list.prices[0].from, 1'767'222'000);
  EXPECT_EQ(list.per_hour("NVIDIA A100-SXM4-80GB", "", "high", 1'767'222'000), 2'350'000);
  EXPECT_EQ(list.per_hour("NVIDIA A100-SXM4-80GB", "", "high", 1'767'221'999), 0);
}

TEST_F(SettingsFile, IsReadAsEditorsSaveIt) {
  EXPECT_EQ(read("\xEF\xBB\xBF---\r\n# ours\r\n\r\ncluster: north  \r\n...\r\n").cluster, "north");
}

TEST_F(SettingsFile, EachMistakeIsToldWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"cluster: a\nintervall: 1s", ":2: unknown key 'intervall'"},
      {"cluster: a\n\ncluster: b", ":3: cluster: it is given twice"},
      {"cluster: a\ninterval: soon", ":2: interval: 'soon' is not a duration"},
      {"interval: 0", ":1: interval: '0' is not between 10ms and 1h"},
      {"cluster: a\nledger:", ":2: ledger: it has no value"},
      {"cluster: [a]", ":1: cluster: it takes a single value"},
      {"slurm: maybe", ":1: slurm: 'maybe' is neither auto nor off"},
      {"timezone: Mars/Olympus", ":1: timezone: unknown time zone"},
      {"prices: 2", ":1: prices: write a list"},
      {"prices:\n- model: a100", ":2: this price has no per_hour"},
      {"prices:\n- model: a100\n  per_hour: 2,50", ":3: per_hour: '2,50' is not a price"},
      {"prices:\n- {model: a100, per_hour: 2,50}", ":2: unknown key '50'"},
      {"prices:\n- {per_hour: -1}", ":2: per_hour: '-1' is not a price"},
      {"prices:\n- {per_hour: 1, from: 01/02/2026}", ":2: from: '01/02/2026' is not a time"},
      {"prices:\n- {per_hour: 1, from: 2027}", ":2: from: write the whole date, like 2027-01-01"},
      {"prices:\n- {model: '', per_hour: 1}", ":2: model: it is empty"},
      {"prices:\n- {model: a100, per_hour: 1}\n- {model: A100, per_hour: 2}", ":3: an earlier price"},
      {"cluster: a\n---\ncluster: b", ":3: a second document"},
      {"cluster = a", ":1: write `key: value` here"},
      {"cluster: a\nprices: [", "this is not YAML"},
      {"cluster: " + std::string(5000, '['), ":1: it is nested deeper than the limit"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal(text), HasSubstr(message)) << text;
}

TEST_F(SettingsFile, AFlagOrAVariableIsNamedInItsError) {
  EXPECT_THROW(read("", {{"ledger", {""}}}), UsageError);
  EXPECT_THAT(error_of([&] { read("", {{"shards-per-gpu", {"0"}}}); }), HasSubstr("--shards-per-gpu: '0' is not"));
  EXPECT_THAT(error_of([&] { read("", {}, {{"GAUGER_INTERVAL", "x"}}); }), HasSubstr("GAUGER_INTERVAL: 'x' is not"));
}

TEST_F(SettingsFile, ATokenIsOneWordAndIsNeverShown) {
  EXPECT_EQ(read_token(scratch.write("token", "s3cret\r\n")), "s3cret");
  EXPECT_THAT(error_of([&] { read_token(scratch.write("token", "\n")); }), HasSubstr("is empty"));
  const auto message = error_of([&] { read_token(scratch.write("token", "s3cret\nX-Other: 1")); });
  EXPECT_THAT(message, AllOf(HasSubstr("one word"), Not(HasSubstr("s3cret"))));
}

TEST(Places, FollowTheConventionsOfRootAndOfOtherUsers) {
  const Places root({{"HOME", "/root"}}, true);
  EXPECT_EQ(root.ledger(false), "/var/lib/gauger/ledger.db");
  EXPECT_THAT(root.sockets(), ElementsAre("/run/gauger/agent.sock"));

  const Places user({{"HOME", "/home/u"}, {"XDG_RUNTIME_DIR", "/run/user/7"}}, false);
  EXPECT_EQ(user.ledger(true), "/home/u/.local/share/gauger/simulated.db");
  EXPECT_THAT(user.sockets(), ElementsAre("/run/user/7/gauger/agent.sock", "/run/gauger/agent.sock"));
  EXPECT_THAT(user.settings_files(), ElementsAre("/home/u/.config/gauger/gauger.yaml", "/etc/gauger/gauger.yaml"));
  EXPECT_THAT(error_of([] { Places({}, false).ledger(false); }), HasSubstr("HOME is not set"));
}

}  // namespace
}  // namespace gauger::settings
