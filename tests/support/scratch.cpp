#include "support/scratch.h"

#include <cstdlib>
#include <fstream>

#include "base/error.h"

namespace gauger::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "gauger-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw system_failure("cannot make " + name);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::filesystem::path& name, std::string_view content) const {
  auto file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace gauger::test
