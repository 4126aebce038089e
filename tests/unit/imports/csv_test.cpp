#include "imported.h"

namespace gauger::imports {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Imported mapped(std::string_view content, std::vector<std::string> map) {
  Options options = in_zone("UTC");
  options.map = std::move(map);
  return from_csv(content, options);
}

TEST(Csv, ReadsEveryField) {
  const auto imported = from_csv(
      "cluster,user,account,namespace,job,gang,pod,Pod UID,container,container_id,JobName,partition,qos,state,node,"
      "model,submit,start,duration,gpus,milli\n"
      "c,u,a,ns,j,g,p,uid,box,id,name,part,q,Failed,n[1-2],T4,1769817500,1769817600,60.0,2,250\n");
  const Claim expected{.run = {.key = "csv/c/uid",
                               .owner = {"c", "u", "a", "ns", "j", "g", "p", "uid", "box", "id"},
                               .job_name = "name",
                               .partition = "part",
                               .qos = "q",
                               .state = "Failed",
                               .submitted = kMidnight - 100,
                               .finished = true},
                       .held = {kMidnight, kMidnight + 60},
                       .devices = {{"T4", kWhole / 2}},
                       .nodes = "n[1-2]"};
  EXPECT_EQ(imported.claim(), expected);
  EXPECT_THAT(imported.summary.warnings, IsEmpty());
}

TEST(Csv, NeverLetsAColumnsNameFightTheMap) {
  constexpr std::string_view kTable = "cluster,user,run,uid,start,end,secs,gpus\nvision,user1,1,u-1,0,7200,3600,1\n";
  const Claim claim = mapped(kTable, {"account=cluster", "duration=SECS", "pod_uid=uid", "user="}).claim();
  EXPECT_EQ(claim.run.owner, (Owner{.account = "vision", .pod_uid = "u-1"}));
  EXPECT_EQ(claim.run.key, "csv/u-1");
  EXPECT_EQ(claim.held.length(), kHour);
}

TEST(Csv, TakesASynonymOnlyWhereItAloneFits) {
  const auto user_of = [](const std::string& names, std::vector<std::string> map) {
    return mapped(names + ",start,end,gpus\na,b,0,1,1\n", std::move(map)).claim().run.owner.user;
  };
  EXPECT_EQ(user_of("User Name,note", {}), "a");
  EXPECT_EQ(user_of("Username,User", {}), "b");
  EXPECT_EQ(user_of("Username,Owner", {}), "");
  EXPECT_EQ(user_of("Username,Owner", {"account=username"}), "b");
  EXPECT_EQ(user_of("Username,note", {"user="}), "");
}

TEST(Csv, BillsAMigSliceAsItsShare) {
  EXPECT_THAT(from_csv("model,start,end,gpus\nH100_1g10gb,0,1,7\n").claim().devices,
              ElementsAre(DeviceCount{"H100", kWhole}));
  EXPECT_EQ(from_csv("model,start,end,gpus\na30_1g.6gb,0,3600,0.25\n").hours(), 0.25);
}

TEST(Csv, SaysWhatToMap) {
  EXPECT_EQ(from_csv("began;end;cards\n1;2;3\n").error,
            "in has no column for start, gpus; add --map start=COLUMN,gpus=COLUMN (its columns are began, end, cards)");
  EXPECT_THAT(mapped("start,end,gpus\n", {"user=who"}).error, HasSubstr("no column 'who', which --map gives for user"));
  EXPECT_THAT(mapped("", {"owner=who"}).error, HasSubstr("'owner' is no field; the fields are cluster, user"));
  EXPECT_EQ(mapped("", {"user"}).error, "--map takes field=column, not 'user'");
  EXPECT_EQ(mapped("", {"user=a", "User=b"}).error, "--map gives user twice");
  EXPECT_THAT(from_csv("start,end,gpus,gpus\n").error, HasSubstr("columns 3 and 4 are both named 'gpus'"));
}

TEST(Csv, BillsTheTasksThatRanAndNotThoseThatWaited) {
  for (const std::string field : {"job", "run", "user"}) {
    std::string table = field + ",start,end,gpus\n";
    for (int task = 0; task < 3; ++task) table += "7,1769817600,1769821200,1\n7,,1769821200,1\n";
    const auto imported = from_csv(table);
    EXPECT_EQ(imported.hours(), 3);
    EXPECT_THAT(imported.summary.passed_over, ElementsAre("3 rows that never started"));
    EXPECT_EQ(imported.summary.warnings.size(), field == "run" ? 1U : 0U);
  }
}

TEST(Csv, SaysThatItBillsAWaitingRowThatHasAStart) {
  const auto imported = from_csv("pod,state,start,end,gpus\np,Pending,1769817600,1769821200,1\n");
  EXPECT_EQ(imported.hours(), 1);
  EXPECT_THAT(imported.summary.warnings, ElementsAre(HasSubstr("1 waiting row had a start")));
}

TEST(Csv, KeepsItsKeysFromReleaseToRelease) {
  EXPECT_THAT(from_csv("run,job,user,start,end,gpus\n"
                       "@a,,,1769817600,1769821200,1\na,,,1769817600,1769821200,1\na#2,,,1769817600,1769821200,1\n"
                       ",7,user1,1769817600,1769821200,1\n,,user1,1769817600,1769821200,1\n")
                  .keys(),
              ElementsAre("csv/\\@a", "csv/a", "csv/a\\#2", "csv/7/@1769817600", "csv/@1769817600"));
}

TEST(Csv, CountsRepeatedIdsThroughALongFile) {
  std::string table = "run,start,duration,gpus\n";
  for (int row = 0; row < 5'900; ++row) table += std::to_string(row % 5'000) + ",1769817600,60,1\n";
  EXPECT_THAT(from_csv(table).summary.warnings, ElementsAre(::testing::StartsWith("900 rows had the run or pod_uid")));
}

TEST(Csv, BillsARunningRowNoFurtherThanTheFileShows) {
  constexpr std::string_view kTable = "job,start,end,gpus\n7,1769817600,,1\n8,1769817600,1769824800,0\n";
  const auto imported = from_csv(kTable);
  EXPECT_EQ(imported.hours(), 2);
  EXPECT_FALSE(imported.claim().run.finished);
  EXPECT_THAT(imported.summary.warnings, ElementsAre(HasSubstr("1 row still running")));

  Options earlier = in_zone("UTC");
  earlier.now = kMidnight + kHour;
  EXPECT_EQ(from_csv(kTable, earlier).hours(), 1);

  const auto nameless = from_csv("start,end,duration,gpus\n1769817600,,1800,1\n");
  EXPECT_EQ(nameless.hours(), 0.5);
}

TEST(Csv, BillsNoRowThatEndedAtAnUnknownTime) {
  for (const char* table : {"state,start,end,gpus\nFailed,1769817600,,1\nFailed,1769817600,1769821200,1\n",
                            "start,duration,gpus\n1769817600,NaN,1\n1769817600,3600,1\n"}) {
    const auto imported = from_csv(table);
    EXPECT_EQ(imported.hours(), 1) << table;
    EXPECT_THAT(imported.summary.warnings, ElementsAre(HasSubstr("1 row had neither an end nor a duration")));
  }
  EXPECT_EQ(from_csv("state,start,duration,gpus\nRunning,1769817600,,1\nFailed,1769817600,3600,1\n").hours(), 2);
  EXPECT_THAT(from_csv("start,end,gpus\n1769817600,1769817601,N/A\n").summary.passed_over,
              ElementsAre("1 row with no count of GPUs"));
}

TEST(Csv, TakesNoStandInForATime) {
  const auto imported = from_csv("job,start,end,gpus\n7,0,1769821200,8\n8,1769817600,0,1\n");
  EXPECT_EQ(imported.claim().held, (Interval{kMidnight, kMidnight + kHour}));
  EXPECT_THAT(imported.summary.passed_over, ElementsAre("1 row that never started"));
  EXPECT_EQ(from_csv("start,end,gpus\n0,7200,1\n").hours(), 2);
  EXPECT_THAT(from_csv("start,end,gpus\n2026-01-31,2099-12-31,1\n").error,
              HasSubstr("in:2: column end: '2099-12-31' makes the run last over 10 years"));
}

TEST(Csv, RefusesDatesThatAreBareNumbers) {
  EXPECT_THAT(from_csv("start,end,gpus\n46053.5,46054.5,1\n").error,
              HasSubstr("in:2: column start: '46053.5' looks like a date"));
  EXPECT_THAT(from_csv("start,duration,gpus\n20260131,60,1\n").error, HasSubstr("'20260131' looks like a date"));
  EXPECT_THAT(from_csv("start,end,gpus\n2026011510,2026011512,1\n").error,
              HasSubstr("'2026011510' looks like a date, but as seconds it is in 2034"));
  Options in_2035 = in_zone("UTC");
  in_2035.now = 2'051'222'400;
  EXPECT_EQ(from_csv("start,end,gpus\n2026011510,2026015110,1\n", in_2035).hours(), 1);
  const auto relative = from_csv("start,end,gpus\n43200,46800,1\n3600,7200,1\n");
  EXPECT_EQ(relative.hours(), 2);
  EXPECT_THAT(relative.summary.warnings, ElementsAre(HasSubstr("seconds since 1970")));
}

TEST(Csv, ReadsADurationInTheUnitThatItsColumnNames) {
  for (const auto& [column, cell] : {std::pair<std::string, std::string>{"Time (hours)", "1.5"},
                                     {"runtime_ms", "5400000"},
                                     {"wallMinutes", "90"},
                                     {"HOURS", "01:30:00"},
                                     {"hours_used", "1.5"},
                                     {"min_runtime", "5400"},
                                     {"items", "5400"}}) {
    std::string table = "start,gpus," + column;
    table.append("\n1769817600,1,").append(cell);
    EXPECT_EQ(mapped(table, {"duration=" + column}).hours(), 1.5) << column;
  }
}

TEST(Csv, DoubtsAPointBetweenSemicolons) {
  EXPECT_THAT(from_csv("start;duration;gpus\n1769817600;60;1\n1769817600;3.600;1\n").error,
              HasSubstr("in:3: column duration: the point in '3.600' may mark thousands"));
  EXPECT_EQ(from_csv("start;duration;gpus\n1769817600;3600;1.125\n1769817600;3600;0.5\n").hours(), 1.625);
  EXPECT_EQ(from_csv("start,duration,gpus\n1769817600,3600,1.125\n").hours(), 1.125);
}

}  // namespace
}  // namespace gauger::imports
