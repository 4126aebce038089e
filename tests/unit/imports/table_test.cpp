#include "imported.h"
#include "imports/limits.h"

namespace gauger::imports {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using namespace std::string_literals;

std::string error_in(const std::string& rows) { return from_csv("user,node,start,end,gpus\n" + rows).error; }

TEST(Table, GivesTheCleanFilesResultHoweverItWasSaved) {
  const Claim expected = from_csv("user,start,duration,gpus\nuser1,2026-01-31 00:00:00,66,0.5\n").claim();
  for (const char* table : {
           "user;start;duration;gpus\nuser1;31.01.2026 00:00;66,0;0,5\n",
           "USER\tStart\tDuration\tGPUs\r\nuser1\t1769817600000\t00:01:06\t.5\r\n",
           "user | start | duration | gpus\r user1 | 2026/01/31 | 1m6s | 5e-1",
           "\xEF\xBB\xBFsep=;\n\nUse, by user\n;;;\nuser;start;duration;gpus\n\n;;;\nuser1;2026-01-31;66;0.5\n",
           "\"user\",\"start\",\"duration\",\"gpus\"\n\"user1\", \"Jan 31, 2026\" ,\"66\",\"0,5\"\n",
           ",user,start,duration,gpus,\n# made today\n0,user1,2026-01-31,66,0.5\n",
           "user,start,duration,gpus,note\nuser1,2026-01-31,66,0.5,\"two\n\nlines, \"\"quoted\"\"\",,\n",
           "user,start,duration,gpus,note\nuser1,2026-01-31,66,0.5,a 5\" disk\n",
           "user,start,duration,gpus\n\xEF\xBB\xBFgpus,user,start,duration\n0.5,user1,2026-01-31,66\n",
           " user | start | duration | gpus\n------+-------+---+---\n user1 | 2026-01-31 | 66 | 0.5\n(1 row)\n",
           "+--+--+\n| user | start | duration | gpus |\n|--|--|--|--|\n| user1 | 2026-01-31 | 66 | 0.5 |\n+--+--+\n",
       }) {
    EXPECT_EQ(from_csv(table).claim(), expected) << table;
  }
}

TEST(Table, ReadsAFileWithNoHeader) {
  Options options = in_zone("UTC");
  options.columns = {"start", "duration", "gpus"};
  EXPECT_EQ(from_csv("January\n1769817600;3600;0,5\n", options).hours(), 0.5);
  EXPECT_EQ(from_csv("Start,Duration,GPUs\n1769817600,3600,2\n", options).hours(), 2);
  EXPECT_EQ(from_csv("", options).hours(), 0);
  EXPECT_THAT(from_csv("1769817600,3600\n", options).error, HasSubstr("the row has 2 cells and --columns names 3"));
}

TEST(Table, ReportsABadRowWithItsPlace) {
  EXPECT_EQ(error_in("\n\"a\nb\",n,1,2,1\nu,n,9,8,1\n"), "in:5: column end: '8' is before the start, '9'");
  EXPECT_EQ(error_in("u,n,1,2,-1\n"), "in:2: column gpus: '-1' is negative");
  EXPECT_EQ(error_in("u,n,1,2,1e9\n"), "in:2: column gpus: '1e9' is more than the limit of 100000");
  EXPECT_EQ(error_in("u,n,1,2,\x1b\n"), "in:2: column gpus: '\\x1b' is not a number");
  EXPECT_EQ(error_in("u,n[1-,1,2,1\n"), "in:2: column node: the node list 'n[1-' has an unclosed bracket");
  EXPECT_EQ(error_in("u,n,1,2300-01-01,1\n"), "in:2: column end: '2300-01-01' is not between the years 1970 and 2200");
  EXPECT_THAT(error_in("u,n,1.77E+09,2,1\n"), StartsWith("in:2: column start: '1.77E+09' has lost its last digits"));
  EXPECT_THAT(error_in("u,v,n,1,2,1\n"),
              StartsWith("in:2: column 6: the row has 6 cells and the header names 5; quote"));
  EXPECT_EQ(error_in("u,n,1"),
            "in:2: column end: missing, as the row has 3 cells and the header names 5 (the input stops in this line; "
            "was it cut off?)");
}

TEST(Table, NeverLosesRowsUnnoticed) {
  EXPECT_EQ(error_in("u,\"n,1,2,1\nu,n,1,2,1\n"), "in:2: column node: a quote is never closed");
  EXPECT_THAT(error_in("u,\"n,1,2,1\nu,\"n\",1,2,1\n"), StartsWith("in:2: column node: a quote is never closed"));
  EXPECT_THAT(from_csv("1,2,1\nstart,end,gpus\n").error, StartsWith("in:1: this row comes before the header"));
  EXPECT_THAT(from_csv("start,gpus,duration\n1769817600,1,360").summary.warnings, ElementsAre(HasSubstr("cut off")));
}

TEST(Table, RefusesWhatIsNoTable) {
  EXPECT_EQ(from_csv("\n \n").error, "in is empty");
  EXPECT_THAT(from_csv("\xFF\xFEs\0t\0"s).error, StartsWith("in has a NUL byte, as UTF-16"));
  EXPECT_THAT(from_csv("start end gpus\n1 2 3\n").error, StartsWith("in has no separated columns"));
}

TEST(Table, HasTheFingerprintThatSha256sumGives) {
  EXPECT_EQ(from_csv("start,end,gpus\n").summary.fingerprint,
            "1b48f2880abd6d2deb772903303994441547427ae27313dad6bf1bbf55bb69a4");
}

TEST(Table, RefusesANameThatIsNotUtf8) {
  EXPECT_THAT(error_in("j\xF8rn,n,1,2,1\n"), StartsWith("in:2: column user: 'j\uFFFDrn' is not UTF-8; save the file"));
  EXPECT_THAT(error_in("u,n\xF8,1,2,1\n"), StartsWith("in:2: column node: 'n\uFFFD' is not UTF-8"));
  EXPECT_EQ(error_in("j\u00F8rn \uFFFD,n,1,2,1\n"), "");
}

TEST(Table, MendsAJobsName) {
  const auto name_of = [](const std::string& name) {
    return from_csv("job_name,start,end,gpus\n" + name + ",1,2,1\n").claim().run.job_name;
  };
  EXPECT_EQ(name_of("x\xE9"), "x\uFFFD");
  EXPECT_EQ(name_of(std::string(5000, 'n')).size(), kLongestName);
}

TEST(Table, EnforcesItsLimits) {
  EXPECT_EQ(error_in(std::string(kLongestRow + 1, 'x')), "in:2: the line is longer than 1,048,576 bytes");
  EXPECT_THAT(error_in(std::string(kLongestName + 1, 'x') + ",n,1,2,1\n"), HasSubstr("is longer than 1,024 bytes"));
  EXPECT_THAT(from_csv("start,end,gpus" + std::string(kMostColumns, ',')).error, HasSubstr("more than 1,024 columns"));
  const std::string half(kLongestRow / 2, 'x');
  EXPECT_THAT(error_in("\"" + half + "\n" + half + "\n"), HasSubstr("a quote is not closed within 1,048,576 bytes"));
}

}  // namespace
}  // namespace gauger::imports
