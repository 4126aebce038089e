#include "sampler/speech.h"

#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace gauger::sampler {
namespace {

constexpr std::string_view kSignature = "gauger-sampler: ";
constexpr std::size_t kLongestComplaint = 500;

}  // namespace

void Speech::hear(std::string_view line) {
  if (!has_begun_) {
    const auto mark = line.find(kTableMark);
    if (mark == std::string_view::npos) return;
    line.remove_prefix(mark);
    has_begun_ = true;
  }
  if (line.ends_with(kFold) && pieces_.size() <= kLongestLine) {
    pieces_.append(line.substr(0, line.size() - 1));
    return;
  }
  try {
    reader_.read(pieces_.empty() ? line : pieces_.append(line));
  } catch (const Error& error) {
    const bool is_first = !std::exchange(has_noted_, true);
    if (is_first && is_ready()) sink_.note(std::string("a line from the sampler was passed over: ") + error.what());
    if (is_first && !is_ready()) complaint_ = error.what();
  }
  pieces_.clear();
}

void Speech::hear_complaint(std::string_view line) {
  line = trim(line);
  if (line.starts_with(kSignature)) line.remove_prefix(kSignature.size());
  if (!line.empty()) complaint_ = printable(line.substr(0, kLongestComplaint));
}

}  // namespace gauger::sampler
