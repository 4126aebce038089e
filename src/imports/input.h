#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "base/subprocess.h"
#include "imports/fingerprint.h"

namespace gauger::imports {

struct Line {
  // Without its line end or a byte-order mark.
  std::string_view text;
  std::int64_t number = 0;
  // The input stopped before a line end.
  bool unended = false;
};

// The lines of a file, of standard input, or of a program's output.
class Input {
 public:
  // `-` is standard input. Throws if the file cannot be opened.
  explicit Input(const std::string& path);
  explicit Input(Invocation program);

  // A line's text is valid during the call. Returns the fingerprint of all the bytes.
  std::string read(const std::function<void(const Line&)>& on_line);

  const std::string& name() const { return name_; }
  std::optional<double> fraction_read() const;
  // "NAME:LINE: cause".
  Error error_at(std::int64_t line, std::string_view cause) const;

 private:
  void cut(std::string_view block, const std::function<void(const Line&)>& on_line);
  void find_line_end();
  Line next_line(std::string_view text, bool unended);
  void check_length(std::size_t length) const;

  std::string name_;
  Descriptor file_;
  std::optional<Invocation> program_;
  std::int64_t size_ = 0;
  std::int64_t bytes_taken_ = 0;
  std::int64_t lines_ = 0;
  std::optional<char> line_end_;
  std::string pending_;
  Fingerprint fingerprint_;
};

}  // namespace gauger::imports
