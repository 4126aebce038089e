#include "yaml/limits.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace gauger::yaml {
namespace {

constexpr std::size_t kDeepest = 64;
constexpr std::size_t kMostValues = 250'000;
constexpr std::size_t kMostTextBytes = std::size_t{16} << 20;

// Adds up what a text stands for, without keeping any of it.
class Scales final : public YAML::EventHandler {
 public:
  explicit Scales(const std::filesystem::path& file) : name_(printable(file.string())) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp 0.7 makes empty documents without end of a comma that is in no list.
    if (mark.pos == document_start_) throw YAML::ParserException(mark, "a stray character");
    document_start_ = mark.pos;
    anchored_.clear();
  }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { OnScalar(mark, "", anchor, ""); }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    add(mark, anchored_[anchor] = {1, text.size()});
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto weight = anchored_.find(anchor);
    if (weight == anchored_.end()) refuse(mark, "this alias is inside its own anchor, so it has no end");
    add(mark, weight->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    if (open_.size() == kDeepest) refuse(mark, "it is nested deeper than the limit of " + std::to_string(kDeepest));
    open_.emplace_back(anchor, total_);
    add(mark, {1, 0});
  }

  void OnSequenceEnd() override {
    const auto [anchor, before] = open_.back();
    anchored_[anchor] = {total_.values - before.values, total_.bytes - before.bytes};
    open_.pop_back();
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    OnSequenceStart(mark, tag, anchor, style);
  }

  void OnMapEnd() override { OnSequenceEnd(); }
  void OnDocumentEnd() override {}

 private:
  struct Weight {
    std::size_t values = 0;
    std::size_t bytes = 0;
  };

  void add(const YAML::Mark& mark, Weight more) {
    total_ = {total_.values + more.values, total_.bytes + more.bytes};
    if (total_.values > kMostValues) refuse_amount(mark, count_of(kMostValues, "value"));
    if (total_.bytes > kMostTextBytes) refuse_amount(mark, count_of(kMostTextBytes, "byte"));
  }

  [[noreturn]] void refuse_amount(const YAML::Mark& mark, const std::string& limit) const {
    refuse(mark, "with any aliases written out, it passes the limit of " + limit);
  }

  [[noreturn]] void refuse(const YAML::Mark& mark, const std::string& cause) const {
    throw Error(name_ + ":" + std::to_string(std::max(mark.line, 0) + 1) + ": " + cause);
  }

  std::string name_;
  int document_start_ = -1;
  Weight total_;
  // Each list and map that has not ended, with the total before it.
  std::vector<std::pair<YAML::anchor_t, Weight>> open_;
  std::map<YAML::anchor_t, Weight> anchored_;
};

}  // namespace

void check_limits(const std::string& text, const std::filesystem::path& file) {
  // yaml-cpp keeps all the tokens of a list in brackets before it tells of the first.
  const auto marks = std::ranges::count_if(text, [](char c) { return c == '[' || c == '{' || c == ','; });
  if (std::cmp_greater(marks, kMostValues)) {
    throw Error(printable(file.string()) + " passes the limit of " + count_of(kMostValues, "comma") +
                " and opening brackets");
  }
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (Scales scales(file); parser.HandleNextDocument(scales);) {
  }
}

}  // namespace gauger::yaml
