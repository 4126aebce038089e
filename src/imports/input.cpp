#include "imports/input.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "base/text.h"
#include "imports/limits.h"

namespace gauger::imports {

Input::Input(const std::string& path) : name_(path == "-" ? "standard input" : printable(path)) {
  file_ =
      Descriptor{path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  struct stat facts{};
  if (!file_ || ::fstat(file_.get(), &facts) != 0) throw system_failure("cannot read " + name_);
  if (S_ISREG(facts.st_mode)) size_ = facts.st_size;
}

Input::Input(Invocation program) : name_(program.arguments.at(0) + "'s output"), program_(std::move(program)) {}

std::string Input::read(const std::function<void(const Line&)>& on_line) {
  if (program_) {
    run_program(*program_, [&](std::string_view block) { cut(block, on_line); });
  } else {
    std::vector<char> block(1 << 16);
    while (const ssize_t count = ::read(file_.get(), block.data(), block.size())) {
      if (count > 0) {
        cut({block.data(), static_cast<std::size_t>(count)}, on_line);
      } else if (errno != EINTR) {
        throw system_failure("cannot read " + name_);
      }
    }
  }
  if (!pending_.empty()) on_line(next_line(pending_, !pending_.ends_with('\r')));
  return fingerprint_.finish();
}

void Input::cut(std::string_view block, const std::function<void(const Line&)>& on_line) {
  if (lines_ == 0 && block.substr(0, kLongestName).find('\0') != std::string_view::npos) {
    throw Error(name_ + " has a NUL byte, as UTF-16 and compressed files do; save it as CSV in UTF-8, or unpack it");
  }
  fingerprint_.add(block);
  std::size_t searched = pending_.size();
  pending_ += block;
  if (!line_end_) {
    find_line_end();
    searched = 0;
  }
  const std::string_view text = pending_;
  std::size_t start = 0;
  while (line_end_) {
    const std::size_t end = text.find(*line_end_, std::max(start, searched));
    if (end == std::string_view::npos) break;
    on_line(next_line(text.substr(start, end - start), false));
    start = end + 1;
  }
  pending_.erase(0, start);
  check_length(pending_.size());
}

// The first line decides, as a carriage return further on may be part of a job's name.
void Input::find_line_end() {
  const std::size_t first = pending_.find_first_of("\r\n");
  const std::size_t after_returns = pending_.find_first_not_of('\r', first);
  if (after_returns != std::string::npos) line_end_ = pending_[after_returns] == '\n' ? '\n' : '\r';
}

Line Input::next_line(std::string_view text, bool unended) {
  check_length(text.size());
  bytes_taken_ += std::ssize(text) + 1;
  // Files that were joined have a mark each.
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  while (text.ends_with('\r')) text.remove_suffix(1);
  return {text, ++lines_, unended};
}

void Input::check_length(std::size_t length) const {
  if (length > kLongestRow) throw error_at(lines_ + 1, "the line is longer than " + count_of(kLongestRow, "byte"));
}

std::optional<double> Input::fraction_read() const {
  if (size_ == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(bytes_taken_) / static_cast<double>(size_));
}

Error Input::error_at(std::int64_t line, std::string_view cause) const {
  return Error{fmt::format("{}:{}: {}", name_, line, cause)};
}

}  // namespace gauger::imports
