#pragma once

#include <yaml-cpp/yaml.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace gauger::plugin {

// A value of a YAML file, found as HAMi's Go programs find it: keys match in any case, and null is absent.
// Each method throws a YAML::Exception that names the key if the value is of another kind.
class Field {
 public:
  Field(std::string name, const YAML::Node& value, const YAML::Mark& mark)
      : name_(std::move(name)), value_(value), mark_(mark) {}

  explicit operator bool() const { return !value_.IsNull(); }
  bool is_list() const { return value_.IsSequence(); }
  int line() const { return mark_.line + 1; }
  const std::string& name() const { return name_; }

  Field operator[](std::string_view key) const;
  std::vector<Field> keys_besides(const std::vector<std::string_view>& known) const;
  std::vector<Field> items(std::size_t most) const;

  const Field& required() const;
  // These give "", false and 0 for what is absent.
  std::string text() const;
  bool flag() const;
  std::int64_t number(std::int64_t least, std::int64_t most) const;

  [[noreturn]] void refuse(const std::string& cause) const { throw YAML::Exception(mark_, name_ + ": " + cause); }

 private:
  std::vector<Field> entries() const;

  std::string name_;
  YAML::Node value_;
  YAML::Mark mark_;
};

// Hands the file's one document to `read`. Throws an Error with the file, the line and the cause.
void read_yaml(const std::filesystem::path& file, const std::function<void(const Field&)>& read);

}  // namespace gauger::plugin
