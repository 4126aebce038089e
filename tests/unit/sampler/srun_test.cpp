#include "sampler/srun.h"

#include <gtest/gtest.h>

#include "sampler/speech.h"

namespace gauger::sampler {
namespace {

TEST(Srun, LabelsArePaddedToTheWidestTask) {
  const auto line = parse_task_line("  7: note\ta: b");
  ASSERT_TRUE(line);
  EXPECT_EQ(std::pair(line->task, line->text), std::pair(std::size_t{7}, std::string_view("note\ta: b")));
  EXPECT_FALSE(parse_task_line("srun: error: no"));
  EXPECT_FALSE(parse_task_line("7"));
}

TEST(Srun, TasksThatEndAlikeShareAMessage) {
  const auto one = parse_task_ends("srun: error: gpu02: task 1: Killed");
  ASSERT_TRUE(one);
  EXPECT_EQ(std::tie(one->nodes, one->tasks, one->how),
            std::tuple(std::vector<std::string>{"gpu02"}, std::vector<std::size_t>{1}, "Killed"));
  const auto many = parse_task_ends("srun: error: gpu[01-02],big: tasks 0-1,5: Exited with exit code 1");
  ASSERT_TRUE(many);
  EXPECT_EQ(std::tie(many->nodes, many->tasks, many->how),
            std::tuple(std::vector<std::string>{"gpu01", "gpu02", "big"}, std::vector<std::size_t>{0, 1, 5},
                       "Exited with exit code 1"));
  EXPECT_FALSE(parse_task_ends("srun: error: Unable to create step for job 3: task count is wrong: 0"));
  EXPECT_FALSE(parse_task_ends("srun: Job step aborted"));
}

TEST(Srun, LongLinesSurviveInPieces) {
  profile::Recording heard;
  Speech speech(heard);
  LineCutter cutter;
  const auto writer = table_writer([&](std::string_view lines) {
    cutter.add(folded(lines), [&](std::string_view piece) {
      EXPECT_LT(piece.size(), 1023);
      speech.hear(piece);
    });
  });
  profile::Description description;
  // The cut falls on each byte of an escape.
  for (std::size_t length = 980; length < 1000; ++length) {
    description.columns.push_back({std::string(length, 'a') + std::string(600, '\\')});
  }
  writer->describe(description);
  EXPECT_EQ(heard.description(), description);
}

}  // namespace
}  // namespace gauger::sampler
