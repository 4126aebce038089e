#include "imports/sacct_command.h"

#include <cctz/time_zone.h>
#include <unistd.h>

#include <array>

#include "base/error.h"

namespace gauger::imports {
namespace {

// sacct takes no offset, so it is run in UTC, where no hour is repeated.
std::string in_utc(Seconds time) {
  return cctz::format("%Y-%m-%dT%H:%M:%S", cctz::time_point<cctz::seconds>(cctz::seconds(time)), cctz::utc_time_zone());
}

}  // namespace

std::string make_secret_separator() {
  constexpr std::string_view kMarks = "!#&*<>@~";
  std::array<unsigned char, 20> noise{};
  if (::getentropy(noise.data(), noise.size()) != 0) throw system_failure("cannot get random bytes");
  std::string separator;
  for (const unsigned char byte : noise) separator += kMarks[byte % kMarks.size()];
  return separator;
}

Invocation sacct_invocation(Interval window, Seconds now, const std::string& separator) {
  if (window.empty()) window = {0, kEndOfTime};
  // To sacct a start of 0 is none, which means today.
  const Seconds from = std::max(window.from, kDay);
  const Seconds to = std::max(from, now > 0 ? std::min(window.to, now + 1) : window.to);
  const std::string format =
      "--format=JobID,JobIDRaw,Cluster,User,UID,Account,Partition,QOS,State,Submit,Start,End,ElapsedRaw,Suspended,"
      "NodeList,AllocTRES,JobName";
  Invocation invocation{.arguments = {"sacct", "-a", "-X", "-D", "-P", "-S", in_utc(from), "-E", in_utc(to), format,
                                      "--delimiter=" + separator},
                        .environment = {"SLURM_TIME_FORMAT=%s", "TZ=UTC0"}};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (variable.starts_with("SACCT_")) invocation.environment.emplace_back(variable.substr(0, variable.find('=')));
  }
  return invocation;
}

}  // namespace gauger::imports
