#include "imports/timeline.h"

#include <fmt/core.h>

#include <array>

#include "imports/limits.h"
#include "imports/table.h"

namespace gauger::imports {
namespace {

constexpr Seconds kYear2000 = 946'684'800;
// By which the clock of a scheduler may be ahead of ours.
constexpr Seconds kClockSkew = 5 * kMinute;

// Seconds, or else milliseconds, microseconds or nanoseconds: no two overlap between 1974 and 2200.
Seconds from_epoch(double count) {
  for (const double unit : {1.0, 1e3, 1e6, 1e9}) {
    if (count / unit < 1e11) return count < 0 ? -1 : static_cast<Seconds>(count / unit);
  }
  return -1;
}

// As 20260131140000 or 202601311400, which as milliseconds would be after 2200 or in 1976.
bool is_packed_stamp(std::string_view cell) {
  return cell.size() == 14 || (cell.size() == 12 && cell.starts_with("20"));
}

// Whether such numbers are all a spreadsheet's days from 2010 to 2050, or all dates like 20260131 or 2026013114.
bool are_bare_dates(Interval numbers, Seconds now) {
  const auto within = [&](Seconds least, Seconds most) { return numbers.from >= least && numbers.to <= most; };
  return within(40'179, 54'789) || within(20'100'101, 20'500'101) ||
         within(std::max<Seconds>(2'010'010'100, now), 2'050'010'100);
}

bool is_repeated(const std::optional<Moment>& moment) { return moment && moment->earlier != moment->later; }

}  // namespace

Timeline::Timeline(const Options& options, const Sink& sink, Numbers& numbers, std::string_view cure)
    : options_(options), sink_(sink), numbers_(numbers), cure_(cure), date_order_(options.date_order) {}

Times Timeline::read(const Row& row, const TimeColumns& columns) {
  Times times{read_moment(row, columns.submit), read_moment(row, columns.start), read_moment(row, columns.end)};
  if (!date_order_.is_trusted()) return {};
  const std::array all{&times.submit, &times.start, &times.end};
  // Databases, Slurm's among them, write 0 for a time that has not come.
  const bool is_dated = std::ranges::any_of(all, [](auto* time) { return *time && (*time)->earlier >= kYear2000; });
  for (auto* time : all) {
    if (is_dated && *time && (*time)->earlier == 0) time->reset();
    if (!*time) continue;
    latest_ = std::max(latest_, (*time)->earlier);
    extent_ = spanning(extent_, {(*time)->earlier, (*time)->earlier});
  }
  if (!bare_date_ && times.start && are_bare_dates(extent_, options_.now) &&
      row.text(columns.start).find_first_not_of("0123456789.,") == std::string_view::npos) {
    const auto year = (cctz::civil_second() + times.start->earlier).year();
    bare_date_ = row.error(columns.start, fmt::format("{} looks like a date, but as seconds it is in {}; {}",
                                                      quote(row.text(columns.start)), year, cure_));
  }
  return times;
}

std::optional<Moment> Timeline::read_moment(const Row& row, Column column) {
  const auto moment = row.read(column, [this](std::string_view cell) { return parse(cell); });
  if (date_order_.has_guessed() && first_guess_.empty())
    first_guess_ = row.error(column, quote(row.text(column))).what();
  return moment;
}

void Timeline::check_date_order() const {
  if (date_order_.is_trusted()) return;
  const std::string message = first_guess_ + " can be read as more than one date; add --date-order ";
  const std::string_view order = date_order_.settled();
  if (order.empty()) throw Error(message + "dmy, mdy or ymd");
  throw LateDateOrder(fmt::format("{}{}, which later dates have", message, order), order);
}

std::optional<Moment> Timeline::parse(std::string_view cell) {
  if (is_absent(cell)) return std::nullopt;
  std::optional<Moment> moment;
  if (is_packed_stamp(cell) || !std::ranges::all_of(cell, is_digit)) moment = parse_written(cell);
  if (!moment) {
    constexpr std::size_t kExactWithExponent = std::size("1.767225600E+09") - 1;
    const auto count = numbers_.parse(cell);
    if (!count || (cell.size() < kExactWithExponent && cell.find('E') != std::string_view::npos)) {
      const char* fault = count ? "has lost its last digits" : "is not a time";
      if (!count && !options_.date_order.empty()) fault = "is not a time in the --date-order given";
      throw Error(fmt::format("{} {}; {}", quote(cell), fault, cure_));
    }
    moment = {from_epoch(*count), from_epoch(*count)};
  }
  if (moment->earlier < 0 || moment->later > kEndOfTime) {
    throw Error(quote(cell) + " is not between the years 1970 and 2200");
  }
  return moment;
}

std::optional<Moment> Timeline::parse_written(std::string_view cell) {
  const auto stamp = parse_stamp(cell, date_order_);
  if (!stamp) return std::nullopt;
  if (stamp->offset) {
    const Seconds time = (stamp->wall - cctz::civil_second()) - *stamp->offset;
    return Moment{time, time};
  }
  const auto found = options_.zone.rules().lookup(stamp->wall);
  if (found.kind == cctz::time_zone::civil_lookup::SKIPPED) {
    throw Error(fmt::format("{} never happened in {}, as the clocks went forward; name the right zone with --timezone",
                            quote(cell), options_.zone.name()));
  }
  return Moment{found.pre.time_since_epoch().count(), found.post.time_since_epoch().count()};
}

// Tries each reading of the three times, and keeps those that are in order and best fit the duration.
Times Timeline::settle(const Row& row, const TimeColumns& columns, const Times& times) const {
  const std::array members{&Times::submit, &Times::start, &Times::end};
  Times best;
  int best_score = -1;
  unsigned best_choice = 0;
  unsigned undecided = 0;
  for (unsigned choice = 0; choice < 1U << members.size(); ++choice) {
    Times reading = times;
    for (std::size_t i = 0; i < members.size(); ++i) {
      auto& moment = reading.*members[i];
      if (moment && (choice >> i & 1U) != 0) moment->earlier = moment->later;
    }
    const Seconds start = reading.start->earlier;
    const Seconds length = reading.end ? reading.end->earlier - start : 0;
    const Seconds excess = length - times.duration.value_or(0);
    const int score = (length >= 0 ? 8 : 0) + (!reading.end || excess >= -kMinute ? 4 : 0) +
                      (times.duration && std::abs(excess) <= kMinute ? 2 : 0) +
                      (!reading.submit || reading.submit->earlier <= start ? 1 : 0);
    if (score == best_score) undecided |= choice ^ best_choice;
    if (score <= best_score) continue;
    best = reading;
    best_score = score;
    best_choice = choice;
    undecided = 0;
  }
  // No hour depends on when a run began to wait, so that may stay unknown.
  if ((undecided & 1U) != 0 && is_repeated(times.submit) && times.submit->later <= best.start->earlier) {
    best.submit.reset();
    undecided &= ~1U;
  }
  const std::array places{columns.submit, columns.start, columns.end};
  for (std::size_t i = 0; i < members.size(); ++i) {
    if ((undecided >> i & 1U) == 0 || !is_repeated(times.*members[i])) continue;
    row.fail(places[i], fmt::format("{} happened twice in {}, as the clocks went back; {}", quote(row.text(places[i])),
                                    options_.zone.name(), cure_));
  }
  return best;
}

void Timeline::place(const Row& row, const TimeColumns& columns, const Times& times, Claim& claim) {
  const bool is_clear = !is_repeated(times.submit) && !is_repeated(times.start) && !is_repeated(times.end);
  const auto [submit, start, end, duration] = is_clear ? times : settle(row, columns, times);
  claim.held = {start->earlier, end ? end->earlier : start->earlier + duration.value_or(0)};
  if (submit) claim.run.submitted = submit->earlier;
  if (claim.held.to < claim.held.from) {
    row.fail(columns.end,
             fmt::format("{} is before the start, {}", quote(row.text(columns.end)), quote(row.text(columns.start))));
  }
  if (claim.held.to > kEndOfTime || claim.held.length() > kLongestRunYears * 366 * kDay) {
    const Column column = end ? columns.end : columns.duration;
    row.fail(column, fmt::format("{} makes the run last over {} years, or past 2200; leave it empty if it is unknown",
                                 quote(row.text(column)), kLongestRunYears));
  }
  latest_ = std::max(latest_, claim.held.to);
  in_future_ += options_.now > 0 && claim.held.to > options_.now + kClockSkew ? 1 : 0;
}

void Timeline::emit(const Row& row, const Times& times, Claim&& claim) {
  if (times.end || times.duration) return sink_.claim(std::move(claim));
  if (open_.size() == kMostOpenRows) {
    row.fail({}, "more than " + count_of(kMostOpenRows, "row") + " have a start and neither an end nor a duration");
  }
  open_.push_back(std::move(claim));
}

void Timeline::close_dump() {
  const Seconds end = options_.now > 0 ? std::min(latest_, options_.now) : latest_;
  for (; !open_.empty(); open_.pop_front()) {
    Claim& claim = open_.front();
    claim.held.to = std::max(claim.held.from, end);
    sink_.claim(std::move(claim));
    ++closed_;
    closed_at_ = std::max(closed_at_, end);
  }
  latest_ = 0;
}

void Timeline::finish(Summary& summary, std::string_view noun, std::string_view cure) {
  check_date_order();
  if (bare_date_ && are_bare_dates(extent_, options_.now)) throw Error(*bare_date_);
  close_dump();
  warn_of(summary, in_future_, noun,
          "reached into the future, and counted in full; check --timezone, and leave out an end that is only planned");
  if (closed_ > 0) {
    summary.warnings.push_back(fmt::format("{} still running: billed up to {}, the latest time in the input; {}",
                                           count_of(closed_, noun), options_.zone.format(closed_at_), cure));
  }
  if (extent_.from < kYear2000) {
    summary.warnings.push_back(
        fmt::format("the earliest time is {}; a time that is a bare number is read as seconds since 1970",
                    options_.zone.format(extent_.from)));
  }
}

bool is_under_way(std::string_view state) {
  constexpr std::array<std::string_view, 8> kStates{"running",     "suspended", "completing", "stopped",
                                                    "configuring", "signaling", "stage_out",  "pending"};
  return std::ranges::any_of(kStates,
                             [&](auto name) { return name.size() == state.size() && name == to_lower(state); });
}

bool has_lost_start(std::string_view start, std::string_view state) {
  constexpr std::array<std::string_view, 9> kRan{"completed", "complete", "succeeded", "success",      "finished",
                                                 "done",      "running",  "timeout",   "out_of_memory"};
  return start.starts_with('#') || std::ranges::find(kRan, to_lower(state)) != kRan.end();
}

}  // namespace gauger::imports
