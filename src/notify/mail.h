#pragma once

#include <string>
#include <vector>

#include "settings/zone.h"

namespace gauger::notify {

struct Mail {
  // These have passed `settings::is_mail_address`.
  std::string from;
  std::vector<std::string> to;
  // May hold anybody's words, as may the parts.
  std::string subject;
  std::string text;
  // Without it, the text is the whole mail.
  std::string html;
  std::string csv;
  std::string csv_name;
};

// As it goes to a relay: ASCII, in short lines. `id` is unique, and of letters and digits.
std::string message_of(const Mail& mail, Seconds now, std::string_view id);
// For a dry run.
std::string preview_of(const Mail& mail);

// For a subject: its first and last day if it is of whole days, else its exact ends.
std::string describe_window(Interval window, const settings::Zone& zone);
// A subject, marked if the books are simulated.
std::string subject_line(const std::string& words, bool simulated);

}  // namespace gauger::notify
