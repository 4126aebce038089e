#include "report/request.h"

#include <cctz/time_zone.h>

#include "base/error.h"
#include "base/text.h"

namespace gauger::report {
namespace {

constexpr std::size_t kMostFilters = 1000;
constexpr std::size_t kMostTopJobs = 1000;

struct SubjectTerms {
  std::string_view route;
  std::string_view parameters;
  std::string_view formats;
};

// In the order of Subject, and of Format.
constexpr auto kSubjects = std::to_array<SubjectTerms>({{"report", "by,limit,summary,top", "text,json,csv,html"},
                                                        {"job", "id", "text,json"},
                                                        {"findings", "id,kind,limit,rank", "text,json,csv"},
                                                        {"timeline", "id,step", "json,csv"}});
constexpr auto kFormatNames = std::to_array<std::string_view>({"text", "json", "csv", "html"});

const SubjectTerms& terms_of(Subject subject) { return kSubjects.at(static_cast<std::size_t>(subject)); }

void refuse_unknown(const Parameters& parameters, Subject subject) {
  std::vector<std::string_view> names{"from", "to", "last", "month", "where", "timezone", "format"};
  std::ranges::copy(split(terms_of(subject).parameters, ','), std::back_inserter(names));
  for (const auto& [name, value] : parameters) {
    if (std::ranges::count(names, name) == 0) {
      throw UsageError("unknown parameter " + quote(name) + "; there are " + join(names, ", "));
    }
  }
}

Window month_of(const std::string& text, const settings::Zone& zone) {
  cctz::time_point<cctz::seconds> start;
  const bool is_month = cctz::parse("%Y-%m", text, cctz::utc_time_zone(), &start);
  if (!is_month || start.time_since_epoch().count() < 0 || start.time_since_epoch().count() >= kEndOfTime) {
    throw UsageError(quote(text) + " is not a month between the years 1970 and 2200; write it like 2026-01");
  }
  const cctz::civil_month month(cctz::convert(start, cctz::utc_time_zone()));
  return {std::max<Seconds>(zone.start_of(month), 0), zone.start_of(month + 1)};
}

// The last whole day, week or month before `time`; nothing if `unit` is none of them.
std::optional<Window> last_whole(std::string_view unit, Seconds time, const settings::Zone& zone) {
  const cctz::civil_day today(zone.local(time));
  const auto between = [&](cctz::civil_day first, cctz::civil_day end) {
    return Window{std::max<Seconds>(zone.start_of(first), 0), std::max<Seconds>(zone.start_of(end), 0)};
  };
  const cctz::civil_day monday = cctz::prev_weekday(today + 1, cctz::weekday::monday);
  const cctz::civil_month month(today);
  if (unit == "day") return between(today - 1, today);
  if (unit == "week") return between(monday - 7, monday);
  if (unit == "month") return between(month - 1, month);
  return std::nullopt;
}

Field field_of(std::string_view name) {
  if (const auto field = field_named(to_lower(trim(name)))) return *field;
  throw UsageError("unknown field " + quote(name) + "; there are " + join(kFieldNames, ", "));
}

std::vector<Field> groups_of(const Parameters& parameters) {
  std::vector<Field> by;
  for (const auto& [name, list] : parameters) {
    if (name != "by") continue;
    for (const auto part : split(list, ',')) {
      if (const Field field = field_of(part); std::ranges::count(by, field) == 0) by.push_back(field);
    }
  }
  return by.empty() ? std::vector{Field::kUser} : by;
}

// Another spelling would match nothing, and pass for an empty bill.
void check_spelling(Field field, const std::string& value) {
  if (field != Field::kDate && field != Field::kWeek && field != Field::kMonth) return;
  const std::string_view model = field == Field::kDate ? "2026-01-31" : field == Field::kWeek ? "2026-W05" : "2026-01";
  const auto is_alike = [](char one, char other) { return one == other || (is_digit(one) && is_digit(other)); };
  if (std::ranges::equal(value, model, is_alike)) return;
  throw UsageError(quote(value) + " is not a " + std::string(to_string(field)) + "; write it like " +
                   std::string(model));
}

std::vector<ledger::Filter> filters_of(const Parameters& parameters) {
  std::vector<ledger::Filter> filters;
  std::size_t count = 0;
  for (const auto& [name, condition] : parameters) {
    if (name != "where") continue;
    if (++count > kMostFilters) throw UsageError("a report takes " + count_of(kMostFilters, "condition") + " at most");
    const auto sign = condition.find('=');
    if (sign == std::string::npos) throw UsageError(quote(condition) + " is not a condition; write it like qos=high");
    const Field field = field_of(std::string_view(condition).substr(0, sign));
    auto filter = std::ranges::find(filters, field, &ledger::Filter::field);
    if (filter == filters.end()) filter = filters.insert(filter, {.field = field});
    check_spelling(field, filter->values.emplace_back(condition.substr(sign + 1)));
  }
  return filters;
}

Format format_of(const std::string& name, Subject subject) {
  const auto known = split(terms_of(subject).formats, ',');
  if (std::ranges::count(known, name) == 0) {
    throw UsageError("unknown format " + quote(name) + "; there are " + join(known, ", "));
  }
  return static_cast<Format>(std::ranges::find(kFormatNames, name) - kFormatNames.begin());
}

std::optional<std::size_t> limit_of(const Parameters& parameters) {
  const auto text = only_value(parameters, "limit");
  if (!text) return std::nullopt;
  if (const auto limit = parse_number<std::size_t>(*text); limit > 0U) return limit;
  throw UsageError(quote(*text) + " is not a limit; write a whole number above 0");
}

std::size_t top_of(const Parameters& parameters, const Request& request) {
  const auto text = only_value(parameters, "top");
  if (!text) return request.top;
  if (!request.is_summary) throw UsageError("top counts the jobs of a summary; ask for summary too, or use limit");
  if (const auto top = parse_number<std::size_t>(*text); top > 0U && top <= kMostTopJobs) return *top;
  throw UsageError("top is a whole number from 1 to 1,000, not " + quote(*text));
}

bool wants_summary(const Parameters& parameters) {
  const std::string text = only_value(parameters, "summary").value_or("false");
  if (text != "true" && text != "false") throw UsageError("summary is true or false, not " + quote(text));
  return text == "true";
}

}  // namespace

std::string route_of(Subject subject) { return "/api/v1/" + std::string(terms_of(subject).route); }

std::optional<std::string> only_value(const Parameters& parameters, std::string_view name) {
  std::optional<std::string> found;
  for (const auto& [key, value] : parameters) {
    if (key != name) continue;
    if (found) throw UsageError(key + " is given twice");
    found = value;
  }
  return found;
}

Window read_window(const Parameters& parameters, const settings::Zone& zone, Seconds now) {
  const auto from = only_value(parameters, "from");
  const auto to = only_value(parameters, "to");
  const auto last = only_value(parameters, "last");
  if (const auto month = only_value(parameters, "month")) {
    if (from || to || last) throw UsageError("month is a whole window; leave out from, to and last");
    return month_of(*month, zone);
  }
  Window window;
  if (from) window.from = zone.parse(*from);
  if (to) window.to = zone.parse(*to);
  if (last) {
    if (from) throw UsageError("last and from both say where the window begins; give one");
    window.to = window.to.value_or(now);
    if (const auto whole = last_whole(*last, *window.to, zone)) return *whole;
    window.from =
        std::max<Seconds>(*window.to - std::chrono::ceil<std::chrono::seconds>(parse_duration(*last)).count(), 0);
  }
  if (window.from && window.to && *window.to < *window.from) {
    throw UsageError("the window ends at " + zone.format(*window.to) + ", before it begins at " +
                     zone.format(*window.from));
  }
  return window;
}

Request read_request(Subject subject, const Parameters& parameters, const settings::Zone& zone, Seconds now) {
  refuse_unknown(parameters, subject);
  Request request{subject, format_of(only_value(parameters, "format").value_or("json"), subject)};
  ledger::Query& query = request.query;
  const auto zone_name = only_value(parameters, "timezone");
  query.zone = zone_name ? settings::Zone(*zone_name) : zone;
  const Window window = read_window(parameters, query.zone, now);
  query.from = window.from;
  query.to = window.to;
  query.by = groups_of(parameters);
  query.where = filters_of(parameters);
  query.job = only_value(parameters, "id").value_or("");
  if (subject == Subject::kJob && query.job.empty()) throw UsageError("the job's id is missing");
  request.parameters = parameters;
  request.now = now;
  request.limit = limit_of(parameters);
  request.is_summary = wants_summary(parameters) || request.format == Format::kHtml;
  request.top = top_of(parameters, request);
  return request;
}

}  // namespace gauger::report
