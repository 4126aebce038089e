#include "model/run.h"

#include <gtest/gtest.h>

#include "model/field.h"
#include "model/postings.h"

namespace gauger {
namespace {

TEST(Fields, EachNameStandsForItsOwnMember) {
  gauger::Run run;
  for (const Field field : kRunFields) {
    EXPECT_EQ(field_named(to_string(field)), field);
    value_of(run, field) = to_string(field);
  }
  const Owner owner{"cluster", "user", "account", "namespace", "job",
                    "gang",    "pod",  "pod_uid", "container", "container_id"};
  EXPECT_EQ(run, (gauger::Run{"run", owner, "job_alias", "job_name", "partition", "qos", "state"}));
  EXPECT_EQ(field_named("day"), Field::kDate);
  EXPECT_EQ(field_named("colour"), std::nullopt);
}

TEST(Runs, LearnOnlyWhatTheyLack) {
  gauger::Run run{.owner = {.user = "ada"}};
  fill_unknown(run, {.owner = {.user = "bob", .account = "lab"}, .submitted = 7});
  EXPECT_EQ(run, (gauger::Run{.owner = {.user = "ada", .account = "lab"}, .submitted = 7}));
}

TEST(Postings, LaterFiguresReplaceEarlierOnes) {
  const SpanKey key{.run_key = "r", .device_uuid = "d"};
  Postings waiting{.booked_until = 1000, .runs = {{"r", {.state = "RUNNING"}}}};
  waiting.spans[key] = {.ended = 1000, .buckets = {{0, {.allocated = 900}}, {900, {.allocated = 100}}}};
  waiting.events.resize(kMostRecords);
  Postings later{.booked_until = 1200, .runs = {{"r", {.state = "FAILED"}}}, .events = {{.kind = "newest"}}};
  later.spans[key] = {.ended = 1200, .buckets = {{900, {.allocated = 300}}}};

  waiting.absorb(std::move(later));
  EXPECT_EQ(waiting.booked_until, 1200);
  EXPECT_EQ(waiting.runs.at("r").state, "FAILED");
  EXPECT_EQ(waiting.spans.at(key).ended, 1200);
  EXPECT_EQ(waiting.spans.at(key).buckets,
            (std::map<Seconds, Amounts>{{0, {.allocated = 900}}, {900, {.allocated = 300}}}));
  EXPECT_EQ(waiting.events.size(), kMostRecords);
  EXPECT_EQ(waiting.events.back().kind, "newest");
}

}  // namespace
}  // namespace gauger
