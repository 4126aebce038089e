#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>

#include "base/error.h"
#include "kube/access.h"
#include "wire/json.h"

namespace gauger::kube {

// A map in a kubeconfig. A key that is left out, null or empty is not set. Its errors have the file, the line and the
// key, and never the value, which may be a secret.
class Section {
 public:
  // The top of that file.
  static Section of_file(const std::filesystem::path& file);

  bool has(const std::string& key) const;
  std::vector<std::string> keys() const;
  std::string text(const std::string& key) const;
  bool flag(const std::string& key) const;
  std::vector<std::string> texts(const std::string& key) const;
  Section section(const std::string& key) const;
  std::vector<Section> sections(const std::string& key) const;
  // A relative one starts at the file's folder.
  std::filesystem::path path(const std::string& key) const;
  // From `KEY-data`, else from the file that `key` names.
  Pem pem(const std::string& key) const;
  // Of any shape. Scalars are strings, but for plain booleans and numbers.
  wire::Json json(const std::string& key) const;

  [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;

  // Runs `read`, and gives what it throws the place of `key`.
  auto reading(const std::string& key, const auto& read) const {
    try {
      return read();
    } catch (const Error& error) {
      refuse(key, error.what());
    }
  }

 private:
  Section(std::filesystem::path file, const YAML::Node& map);
  YAML::Node value(const std::string& key) const;
  YAML::Node list(const std::string& key) const;

  std::filesystem::path file_;
  YAML::Node map_;
};

}  // namespace gauger::kube
