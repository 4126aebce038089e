#include "owners/slurm_text.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "recorded.h"

namespace gauger::owners {
namespace {

constexpr std::string_view kMark = "@mark";
const gauger::Run job_three{.owner = {.job = "3"}, .submitted = 1798201837};

std::string marked(const std::string& text) { return replaced(text, "|", kMark); }

TEST(Gres, ReadsEverySpelling) {
  using List = std::vector<Gres>;
  EXPECT_EQ(parse_gres("gpu:A100:3(IDX:0-1,3),shard:0"), (List{{"gpu", "a100", 3, {0, 1, 3}}}));
  EXPECT_EQ(parse_gres("gpu:v100:1(IDX:1),gpu:a100:0(IDX:)"), (List{{"gpu", "v100", 1, {1}}}));
  EXPECT_EQ(parse_gres("gpu:v100:0(IDX:N/A),nic:mlx:2(IDX:0-1),tmp:no_consume:4G"), List{});
  EXPECT_EQ(parse_gres("gpu:a100_3g.20gb:4(S:0,1),mps:1K"), (List{{"gpu", "a100_3g.20gb", 4}, {"mps", "", 1024}}));
  EXPECT_EQ(parse_gres("gpu(IDX:1-2),npu(CNT:2)"), (List{{"gpu", "", 2, {1, 2}}, {"npu", "", 2}}));
  EXPECT_EQ(parse_gres("shard:3(0/4,1/4,2/8)"), (List{{"shard", "", 3, {}, {{1, 1, 4}, {2, 2, 8}}}}));
  EXPECT_EQ(parse_gres("gpu:0,shard:(null):2(IDX:0-1),mps:(null):0(IDX:N/A)"), (List{{"shard", "", 2, {0, 1}}}));
  EXPECT_EQ(parse_gres("(null)"), List{});
  for (const auto* bad : {"gpu:x", "gpu:1(IDX:3-1)", "gpu:1(IDX:0-2147483647)", "gpu:2(IDX:0...)", "shard:1(a/4)"}) {
    EXPECT_THROW(parse_gres(bad), Error) << bad;
  }
  EXPECT_THROW(parse_gres("gpu(IDX:0-65534),gpu(IDX:0-65534)"), Error);
}

TEST(SlurmText, ReadsJobsWhateverTheirNames) {
  const std::string name = "x|\n9|9|user2|speech|gpu|normal|RUNNING|1|1|NONE|0|n1|y|\n";
  const std::string text = marked("7|2_0|user1|vision|gpu|normal|RUNNING|1798201837|1798201838|NONE|0|n[1-2]|") + name +
                           marked("|\n") + marked("5|5|user1|(null)|gpu|(null)|PENDING|1798201892|N/A|N/A|1||\xff|\n");
  const auto jobs = parse_jobs(text, kMark, "n2");
  ASSERT_EQ(jobs.size(), 2U);
  EXPECT_EQ(jobs[0].run, (gauger::Run{.owner = {.user = "user1", .account = "vision", .job = "7"},
                                      .job_alias = "2_0",
                                      .job_name = name,
                                      .partition = "gpu",
                                      .qos = "normal",
                                      .state = "RUNNING",
                                      .submitted = 1798201837}));
  EXPECT_EQ(jobs[0].start, 1798201838);
  EXPECT_TRUE(jobs[0].on_node);
  EXPECT_EQ(jobs[1].run.owner.account + jobs[1].run.qos + jobs[1].run.job_alias, "");
  EXPECT_EQ(jobs[1].run.job_name, "\xEF\xBF\xBD");
  EXPECT_EQ(jobs[1].restarts, 1);
  EXPECT_FALSE(jobs[1].on_node || jobs[1].start);
}

TEST(SlurmText, RefusesATableThatIsNotOurs) {
  EXPECT_THROW(parse_jobs("JOBID PARTITION NAME\n", kMark, "n1"), Error);
  EXPECT_THROW(parse_jobs(marked("1|1|u|a|p|q|RUNNING|2026-01-01T00:00:00|1|1|0|n1|x|\n"), kMark, "n1"), Error);
}

TEST(SlurmText, TakesNoTimeFromOutsideTheBooks) {
  EXPECT_THROW(parse_jobs(marked("1|1|u|a|p|q|RUNNING|-1|1|1|0|n1|x|\n"), kMark, "n1"), Error);
  const auto job = parse_jobs(marked("1|1|u|a|p|q|RUNNING|1|-1|9223372036854775807|0|n1|x|\n"), kMark, "n1").at(0);
  EXPECT_FALSE(job.start || job.end);
}

TEST(SlurmText, ReadsANode) {
  const auto row = marked("gpu:v100:4,shard:v100:16|gpu:v100:1(IDX:3),shard:v100:2(IDX:0-1)|3/5/0/8|0|\n");
  const NodeRow node = parse_node(row + row, kMark).value();
  EXPECT_EQ(node.configured.at(1).count, 16);
  EXPECT_EQ(node.used.at(0).indices, std::vector{3});
  EXPECT_EQ(node.cpus_used, 3);
  EXPECT_FALSE(parse_node("", kMark));
}

TEST(SlurmText, FindsWhatAJobHoldsOnThisNode) {
  const std::string record = job_record("3", 1798201837, "", kMark);
  EXPECT_TRUE(parse_resources(record, kMark, job_three, "n1").gres.empty());
  EXPECT_EQ(parse_resources(record, kMark, job_three, "n3").gres, parse_gres("gpu:v100:1(IDX:2)"));
  EXPECT_EQ(parse_resources(record, kMark, job_three, "n3").cpus, 3);
}

TEST(SlurmText, IsNotFooledByAWholeRecordInANameOrAComment) {
  const std::string forged = replaced(job_record("3", 1798201837, "gpu:4(IDX:0-3)", "@guess"), "n[2-3]", "n9");
  const std::string record = replaced(job_record("3", 1798201837, "gpu:1(IDX:2)", kMark), "<TEXT>", "\n\n" + forged);
  EXPECT_EQ(parse_resources(record, kMark, job_three, "n1").gres, parse_gres("gpu:1(IDX:2)"));
  EXPECT_THROW(parse_resources(record, kMark, job_three, "n9"), Error);
}

TEST(SlurmText, RefusesTheRecordOfAnotherRun) {
  const std::string own = job_record("3", 1798201837, "", kMark);
  for (const auto& text :
       {job_record("33", 1798201837, "", kMark), job_record("3", 1798201900, "", kMark), own + own}) {
    EXPECT_THROW(parse_resources(text, kMark, job_three, "n1"), Error);
  }
}

}  // namespace
}  // namespace gauger::owners
