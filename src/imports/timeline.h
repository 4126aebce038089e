#pragma once

#include <deque>

#include "imports/numbers.h"
#include "imports/readers.h"
#include "imports/row.h"
#include "imports/stamp.h"

namespace gauger::imports {

// A time as a cell gives it. The two differ for a local time in the hour that is repeated when clocks go back.
struct Moment {
  Seconds earlier = 0;
  Seconds later = 0;
};

struct TimeColumns {
  Column submit;
  Column start;
  Column end;
  Column duration;
};

// What a row says of its times.
struct Times {
  std::optional<Moment> submit;
  std::optional<Moment> start;
  std::optional<Moment> end;
  std::optional<Seconds> duration;
};

// Reads a table's times, gives claims their intervals and hands them on. A run that has neither end nor duration is
// billed up to the latest time in the table, so its claim waits here until that is known.
class Timeline {
 public:
  // `cure` says how to get times that cannot be mistaken.
  Timeline(const Options& options, const Sink& sink, Numbers& numbers, std::string_view cure);

  // All but the duration. None while the order of the dates is in doubt, as `finish` then throws.
  Times read(const Row& row, const TimeColumns& columns);

  // Sets `claim.held` and `claim.run.submitted` from the times of a row that has a start.
  void place(const Row& row, const TimeColumns& columns, const Times& times, Claim& claim);
  // For a claim that has been placed.
  void emit(const Row& row, const Times& times, Claim&& claim);

  // Hands on the claims that wait, and forgets the latest time.
  void close_dump();
  // `cure` says how to bill running rows in full.
  void finish(Summary& summary, std::string_view noun, std::string_view cure);

 private:
  std::optional<Moment> read_moment(const Row& row, Column column);
  std::optional<Moment> parse(std::string_view cell);
  std::optional<Moment> parse_written(std::string_view cell);
  void check_date_order() const;
  Times settle(const Row& row, const TimeColumns& columns, const Times& times) const;

  const Options& options_;
  const Sink& sink_;
  Numbers& numbers_;
  std::string_view cure_;
  DateOrder date_order_;
  // The place and text of the first date that could be read in two ways.
  std::string first_guess_;
  Seconds latest_ = 0;
  // Of all the times that cells give.
  Interval extent_{kEndOfTime, 0};
  // Thrown at the end, if no other time has shown that the first start is a number of seconds.
  std::optional<Error> bare_date_;
  std::deque<Claim> open_;
  std::int64_t closed_ = 0;
  Seconds closed_at_ = 0;
  std::int64_t in_future_ = 0;
};

// The state is one of a run that has not ended.
bool is_under_way(std::string_view state);

// A row has no start, but its state or a spreadsheet's `#N/A` says that the start is lost and not still to come.
bool has_lost_start(std::string_view start, std::string_view state);

}  // namespace gauger::imports
