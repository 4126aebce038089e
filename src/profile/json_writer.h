#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gauger::profile {

// Appends JSON to a string, on one line. The core has no library for it.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& output) : output_(output) {}

  // `{` or `[`, and then `}` or `]`.
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  JsonWriter& key(std::string_view name);

  JsonWriter& text(std::string_view value);
  // `null` for nothing and for what is not finite. A whole number has no exponent.
  JsonWriter& number(std::optional<double> value);
  JsonWriter& flag(bool value);

 private:
  void separate();

  std::string& output_;
  bool needs_comma_ = false;
};

// The shortest digits that read back as `value`, which is finite.
void append_number(std::string& output, double value);

}  // namespace gauger::profile
