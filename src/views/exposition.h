#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace gauger::views {

// The labels of a series, escaped. One with an empty value is left out, which to Prometheus is the same.
class Labels {
 public:
  Labels& add(std::string_view name, std::string_view value);
  Labels& add(const Labels& more);
  Labels with(std::string_view name, std::string_view value) const {
    Labels more = *this;
    more.add(name, value);
    return more;
  }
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
  // The series that have one set of labels, which is kept once for them all.
  class Subject {
   public:
    // An unknown value makes no series. Values with the same labels are added up, as a series may appear only once.
    template <class Number>
    void add(const Metric& metric, const std::optional<Number>& value) const {
      if (value) add(metric, static_cast<double>(*value));
    }
    void add(const Metric& metric, double value) const;

   private:
    friend Exposition;
    Subject(Exposition& page, std::size_t labels) : page_(page), labels_(labels) {}

    Exposition& page_;
    std::size_t labels_;
  };

  Subject about(const Labels& labels);
  std::string render() const;

 private:
  struct Series {
    std::size_t labels;
    double value;
  };
  struct Family {
    std::string_view help;
    // In the order of their labels' numbers.
    std::vector<Series> series;
  };

  std::unordered_map<std::string, std::size_t> numbers_;
  std::vector<std::string_view> labels_;
  std::unordered_map<std::string_view, Family> families_;
  std::size_t page_bytes_ = 0;
};

}  // namespace gauger::views
