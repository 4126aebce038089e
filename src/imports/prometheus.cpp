#include "imports/prometheus.h"

#include <fmt/core.h>

#include <unordered_set>

#include "base/text.h"
#include "imports/limits.h"

namespace gauger::imports::prometheus {
namespace {

// How long a time to ask for next.
class Pace {
 public:
  Seconds length() const { return length_; }

  void answered(std::size_t samples) {
    // Dense data may follow a time with none, and a server works hard on an answer that it then refuses.
    const Seconds most = samples == 0 ? std::min(ceiling_, std::max(length_, 2 * kHour)) : ceiling_;
    if (samples < kSamplesWanted / 2) length_ = std::min(2 * length_, most);
    if (samples > kSamplesWanted) length_ = std::max(length_ / 2, kShortest);
  }

  // Returns whether a shorter time than `asked` is worth trying.
  bool refused(Seconds asked) {
    length_ = ceiling_ = std::max(asked / 2, kShortest);
    return asked > kShortest;
  }

 private:
  static constexpr std::size_t kSamplesWanted = 500'000;
  static constexpr Seconds kShortest = 15;

  Seconds length_ = 15 * kMinute;
  Seconds ceiling_ = 8 * kHour;
};

std::string_view name_of(Dialect dialect) { return kDialectNames.at(static_cast<std::size_t>(dialect)); }

std::string selector_of(const std::set<Dialect>& dialects, std::string_view matchers) {
  std::vector<std::string_view> names;
  for (const Metric& metric : known_metrics()) {
    if (dialects.contains(metric.dialect)) names.push_back(metric.name);
  }
  matchers = trim(matchers);
  if (matchers.starts_with('{') && matchers.ends_with('}')) matchers = trim(matchers.substr(1, matchers.size() - 2));
  return fmt::format("{{__name__=~\"{}\"{}{}}}", join(names, "|"), matchers.empty() ? "" : ",", matchers);
}

std::set<Dialect> dialects_named(const std::vector<std::string>& names) {
  std::set<Dialect> dialects;
  for (const std::string& name : names) {
    const auto* const known = std::ranges::find(kDialectNames, to_lower(trim(name)));
    if (known == kDialectNames.end()) {
      throw UsageError("there is no dialect " + quote(name) + "; there are " + join(kDialectNames, ", "));
    }
    dialects.insert(static_cast<Dialect>(known - kDialectNames.begin()));
  }
  if (dialects.contains(Dialect::kOpenPai) && dialects.size() > 1) {
    throw UsageError("openpai's series name no UUID, so they cannot be read together with another dialect's");
  }
  return dialects;
}

std::set<Dialect> dialects_found(const Request& request) {
  const std::string selector = selector_of({Dialect::kOpenPai, Dialect::kDcgm, Dialect::kHami}, request.selector);
  const auto names = names_within(request.server, selector, request.window);
  std::set<Dialect> found;
  for (const Metric& metric : known_metrics()) {
    if (std::ranges::count(names, metric.name) > 0) found.insert(metric.dialect);
  }
  return found;
}

std::string hours_in(DeviceTime time) { return fmt::format("{:.2f} hours", in_device_hours(time)); }

class Reader {
 public:
  explicit Reader(const Request& request) : request_(request), interpreter_(request.naming), tracks_(request.max_gap) {}

  Reading read(const std::set<Dialect>& dialects, const Progress& progress) && {
    const Interval window = request_.window;
    const std::string selector = selector_of(dialects, request_.selector);

    Interval unread{std::max<Seconds>(0, window.from - tracks_.lead()), window.to + tracks_.lag()};
    Seconds booked_until = window.from;
    while (!unread.empty()) {
      unread.from = read_chunk(selector, unread);
      const Interval known{booked_until, unread.from - tracks_.lag()};
      if (known.empty()) continue;
      tracks_.drain(known, [&](int device, std::vector<Level>& levels) { books_.book(device, levels); });
      booked_until = known.to;
      progress(coverage_.samples, static_cast<double>(known.to - window.from) / static_cast<double>(window.length()));
    }
    coverage_.hours = books_.hours();
    Reading reading{std::move(books_).finish(request_.naming.model)};
    sum_up(reading.history);
    reading.coverage = std::move(coverage_);
    return reading;
  }

 private:
  // Reads the start of `unread`, and returns where it stopped.
  Seconds read_chunk(const std::string& selector, Interval unread) {
    for (;;) {
      const Interval chunk = unread.within({0, unread.from + pace_.length()});
      try {
        ++coverage_.queries;
        pace_.answered(take(samples_within(request_.server, selector, chunk)));
        return chunk.to;
      } catch (const TooMuch& refusal) {
        if (pace_.refused(chunk.length())) continue;
        throw Error(fmt::format("{}, even for {} of samples; try later, or for fewer nodes with --selector",
                                refusal.what(), format_duration(std::chrono::seconds{chunk.length()})));
      }
    }
  }

  // Returns how many samples there were.
  std::size_t take(std::vector<Series> answer) {
    std::size_t samples = 0;
    for (const Series& series : answer) interpreter_.learn(series.labels);
    for (Series& series : answer) {
      samples += series.points.size();
      const auto within = std::ranges::count_if(series.points, [&](const Point& point) { return is_wanted(point); });
      auto subject = interpreter_.subject_of(series.labels);
      if (within > 0) (subject ? series_ : deviceless_).insert(hash_of(series.labels));
      if (!subject) continue;
      const Metric& metric = *subject->metric;
      if (within > 0) dialects_.insert(metric.dialect);
      coverage_.samples += within;
      for (Point& point : series.points) {
        const bool is_reading = point.value >= 0 && point.value <= metric.most;
        if (!is_reading && is_wanted(point)) ++bad_values_;
        point.value = is_reading ? point.value * metric.scale : NAN;
      }
      auto [device, track] = books_.admit(*std::move(subject));
      tracks_.add(device, std::move(track), series.points);
    }
    return samples;
  }

  bool is_wanted(const Point& point) const {
    return point.milliseconds >= request_.window.from * 1000 && point.milliseconds < request_.window.to * 1000;
  }

  static std::size_t hash_of(const Labels& labels) {
    std::string text;
    for (const auto& [name, value] : labels) text.append(name).append(1, '\0').append(value).append(1, '\0');
    return std::hash<std::string>{}(text);
  }

  void sum_up(const ScrapedHistory& history) {
    std::vector<bool> has_held(history.runs.size());
    for (const ScrapedDevice& device : history.devices) {
      coverage_.found = spanning(coverage_.found, device.extent);
      for (const ScrapedSpan& span : device.spans) {
        if (span.run != kNoIndex) has_held[span.run] = true;
      }
    }
    coverage_.runs = std::count(has_held.begin(), has_held.end(), true);
    coverage_.series = std::ssize(series_);
    for (const Dialect dialect : dialects_) coverage_.dialects.emplace_back(name_of(dialect));
    if (!deviceless_.empty()) {
      coverage_.passed_over.push_back(
          fmt::format("{} series without a label that names the device", deviceless_.size()));
    }
    if (bad_values_ > 0) coverage_.passed_over.push_back(count_of(bad_values_, "value") + " NaN or out of range");

    auto& warnings = coverage_.warnings;
    if (coverage_.runs == 0) {
      warnings.emplace_back(
          "no series names a pod or a job, so nobody is billed, and only the devices' utilisation is known; "
          "dcgm-exporter names them with --kubernetes or --hpc-job-mapping-dir");
    }
    if (coverage_.hours.held_at_guessed_share > 0) {
      warnings.push_back(hours_in(coverage_.hours.held_at_guessed_share) +
                         " are billed in equal shares of a device, as nothing tells the real ones; they are in the "
                         "series of HAMi's scheduler");
    }
    if (tracks_.longest_interval() > request_.max_gap) {
      warnings.push_back("some series are scraped only every " +
                         format_duration(std::chrono::seconds{tracks_.longest_interval()}) +
                         ", so part of their time is not billed; raise --max-gap");
    }
  }

  const Request& request_;
  Interpreter interpreter_;
  Tracks tracks_;
  Books books_;
  Pace pace_;
  Coverage coverage_;
  std::set<Dialect> dialects_;
  // Hashes of labels.
  std::unordered_set<std::size_t> series_;
  std::unordered_set<std::size_t> deviceless_;
  std::int64_t bad_values_ = 0;
};

// OpenPAI's series cannot be matched with the others' device by device, so where it has tasks, it alone is read.
Reading read_what_is_there(const Request& request, const Progress& progress) {
  const std::set by_uuid{Dialect::kDcgm, Dialect::kHami};
  auto found = dialects_found(request);
  if (found.erase(Dialect::kOpenPai) == 0) return Reader(request).read(by_uuid, progress);
  Reading openpai = Reader(request).read({Dialect::kOpenPai}, progress);
  if (found.empty()) return openpai;
  if (openpai.coverage.runs == 0) {
    Reading others = Reader(request).read(by_uuid, progress);
    return others.history.devices.empty() ? std::move(openpai) : std::move(others);
  }
  for (const Dialect other : found) {
    openpai.coverage.passed_over.push_back(fmt::format(
        "any series of {0}, which may be of the same devices as openpai's (--dialect {0} reads them)", name_of(other)));
  }
  return openpai;
}

}  // namespace

Reading read(const Request& request, const Progress& progress) {
  if (request.window.length() > kLongestScrapedDays * kDay) {
    throw UsageError("the window is longer than the limit of " + count_of(kLongestScrapedDays, "day"));
  }
  const auto chosen = dialects_named(request.dialects);
  Reading reading = chosen.empty() ? read_what_is_there(request, progress) : Reader(request).read(chosen, progress);
  if (!reading.history.devices.empty()) return reading;

  const std::string server = printable(request.server.address);
  if (reading.coverage.samples > 0) throw Error(server + " has too few samples in that window to tell their interval");
  const auto& passed_over = reading.coverage.passed_over;
  throw Error(fmt::format("{} has no series of {} in that window{}; check its retention{}", server,
                          chosen.empty() ? "openpai, dcgm or hami" : join(request.dialects, " or "),
                          passed_over.empty() ? "" : ", but for " + passed_over.front(),
                          request.selector.empty() ? "" : " and --selector"));
}

}  // namespace gauger::imports::prometheus
