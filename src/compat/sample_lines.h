#pragma once

#include "compat/sample_terms.h"
#include "settings/zone.h"

namespace gauger::compat {

// `label : value` lines, with the colons in one column. Values are made printable, and an unknown one is N/A.
class Lines {
 public:
  explicit Lines(std::size_t colon_column) : colon_column_(colon_column) {}

  void text(std::string_view label, std::string_view value);
  void number(std::string_view label, Whole value);
  // With as many decimals as it needs.
  void decimal(std::string_view label, Figure value);
  // One line for each.
  void holders(const std::vector<Holder>& holders);
  // Adds a line only if the snapshot is made up.
  void mark_if_simulated(const Snapshot& snapshot);
  void verbatim(std::string_view line);

  std::string finish() { return std::move(text_); }

 private:
  std::size_t colon_column_;
  std::string text_;
};

std::string number_text(Whole number);
// As Go prints a time: `2026-01-31 14:05:09 +0100 CET`.
std::string time_text(Seconds time, const settings::Zone& zone);
// `user ann, job 7`; empty if nothing is known.
std::string owner_text(const Owner& owner);

}  // namespace gauger::compat
