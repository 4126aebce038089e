#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gauger::views {

// The labels of a series, escaped. One with an empty value is left out, which to Prometheus is the same.
class Labels {
 public:
  Labels with(std::string_view name, std::string_view value) const;
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

struct Metric {
  // A counter's ends in `_total`; the rest are gauges.
  std::string_view name;
  std::string_view help;
};

// A page in Prometheus's text format.
class Exposition {
 public:
  // An unknown value makes no series. Values with the same labels are added up, as a series may appear only once.
  template <class Number>
  void add(const Metric& metric, const Labels& labels, const std::optional<Number>& value) {
    if (value) add(metric, labels, static_cast<double>(*value));
  }
  void add(const Metric& metric, const Labels& labels, double value);

  std::string render() const;

 private:
  struct Family {
    std::string_view help;
    std::map<std::string, double> series;
  };

  std::map<std::string_view, Family> families_;
};

}  // namespace gauger::views
