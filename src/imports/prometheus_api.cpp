#include "imports/prometheus_api.h"

#include <fmt/core.h>

#include "base/text.h"
#include "imports/limits.h"
#include "wire/json.h"

namespace gauger::imports::prometheus {
namespace {

// Reads an answer without making a tree of it, which would be ten times its size:
// {"status", "error", "warnings": [...], "data": [NAME...] or {"result": [{"metric": {...}, "values": [[TIME,
// TEXT]]}]}}
class Answer final : public nlohmann::json_sax<wire::Json> {
 public:
  std::string status;
  std::string error;
  std::string warning;
  std::vector<std::string> names;
  std::vector<Series> series;

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool number_integer(number_integer_t number) override { return take_time(static_cast<double>(number)); }
  bool number_unsigned(number_unsigned_t number) override { return take_time(static_cast<double>(number)); }
  bool number_float(number_float_t number, const string_t&) override { return take_time(number); }
  bool parse_error(std::size_t, const std::string&, const wire::Json::exception&) override { return false; }

  bool string(string_t& text) override {
    if (is_in_point()) {
      if (series.back().points.empty()) return false;
      series.back().points.back().value = parse_number<double>(text).value_or(NAN);
    } else if (depth_ == kSeriesDepth + 1 && is_in_series_ && keys_.at(kSeriesDepth) == "metric") {
      series.back().labels[keys_.at(depth_)] = std::move(text);
    } else if (depth_ == 1 && (keys_.at(1) == "status" || keys_.at(1) == "error")) {
      (keys_.at(1) == "status" ? status : error) = std::move(text);
    } else if (depth_ == 2 && keys_.at(2).empty()) {
      if (keys_.at(1) == "warnings") warning = text;
      if (keys_.at(1) == "data") names.push_back(std::move(text));
    }
    return true;
  }

  bool key(string_t& name) override {
    keys_.at(depth_) = std::move(name);
    if (depth_ == kSeriesDepth) is_in_values_ = is_in_series_ && keys_.at(depth_) == "values";
    return true;
  }

  bool start_object(std::size_t) override {
    if (!descend()) return false;
    if (depth_ == kSeriesDepth && keys_.at(1) == "data" && keys_.at(2) == "result") {
      is_in_series_ = true;
      series.emplace_back();
    }
    return true;
  }

  bool end_object() override {
    if (depth_-- == kSeriesDepth) is_in_series_ = is_in_values_ = false;
    return true;
  }

  bool start_array(std::size_t) override { return descend(); }
  bool end_array() override { return end_object(); }

 private:
  static constexpr std::size_t kSeriesDepth = 4;

  bool descend() {
    if (++depth_ == keys_.size()) return false;
    keys_.at(depth_).clear();
    return true;
  }

  bool is_in_point() const { return is_in_values_ && depth_ == kSeriesDepth + 2; }

  bool take_time(double seconds) {
    if (!is_in_point()) return true;
    if (std::abs(seconds) > kEndOfTime) return false;
    series.back().points.push_back({std::llround(seconds * 1000), NAN});
    return true;
  }

  std::array<std::string, 16> keys_;
  std::size_t depth_ = 0;
  bool is_in_series_ = false;
  bool is_in_values_ = false;
};

[[noreturn]] void refuse(const http::Peer& server, int status, const std::string& said) {
  const std::string name = printable(server.address);
  const std::string cause = said.empty() ? "" : ": " + printable(said.substr(0, 200));
  if (status == 401 || status == 403) {
    throw Error(fmt::format("{} refused {} (status {}); give {} with --token-file", name,
                            server.token.empty() ? "to answer" : "the token", status,
                            server.token.empty() ? "a token" : "another"));
  }
  // Too many samples or too long a wait, as Prometheus, a proxy or a server with the same API says it.
  if (status == 413 || status == 422 || status == 429 || status >= 500) {
    throw TooMuch(fmt::format("{} failed to answer (status {}){}", name, status, cause));
  }
  if (status == 400 && !said.empty()) {
    throw Error(name + " refused the query" + cause + "; --selector is written as in 'cluster=\"north\"'");
  }
  throw Error(fmt::format(
      "{} does not answer as Prometheus does (status {}); give the URL that /api/v1/query is under, with any prefix",
      name, status));
}

Answer ask(const http::Peer& server, std::string_view path, const http::Pairs& parameters) {
  std::string body;
  const auto take = [&](std::string_view bytes) {
    if (body.size() + bytes.size() > kLongestPrometheusAnswer) {
      throw TooMuch(fmt::format("an answer of {} is longer than the limit of {} MiB", printable(server.address),
                                kLongestPrometheusAnswer >> 20));
    }
    body += bytes;
  };
  const http::Response response = http::fetch_stream(server, path, parameters, take, {});
  Answer answer;
  const bool is_json = wire::Json::sax_parse(response.status == 200 ? body : response.body, &answer);
  if (response.status != 200 || !is_json || answer.status != "success") refuse(server, response.status, answer.error);
  // Only a store that could not be reached makes a bare selector warn, and half an answer would be half a bill.
  if (!answer.warning.empty()) {
    throw Error(printable(server.address) +
                " gave only part of an answer: " + printable(answer.warning.substr(0, 200)));
  }
  return answer;
}

}  // namespace

std::vector<std::string> names_within(const http::Peer& server, const std::string& selector, Interval window) {
  return ask(server, "/api/v1/label/__name__/values",
             {{"match[]", selector}, {"start", std::to_string(window.from)}, {"end", std::to_string(window.to)}})
      .names;
}

std::vector<Series> samples_within(const http::Peer& server, const std::string& selector, Interval time) {
  // Prometheus 2 gives a range's left end and 3 does not, so a second more is asked for, and the ends are cut here.
  const std::string query = fmt::format("{}[{}s]", selector, time.length() + 1);
  auto series = ask(server, "/api/v1/query", {{"query", query}, {"time", std::to_string(time.to)}}).series;
  for (Series& one : series) {
    std::erase_if(one.points, [&](const Point& point) {
      return point.milliseconds < time.from * 1000 || point.milliseconds >= time.to * 1000;
    });
  }
  std::erase_if(series, [](const Series& one) { return one.points.empty(); });
  return series;
}

}  // namespace gauger::imports::prometheus
