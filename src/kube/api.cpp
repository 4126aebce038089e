#include "kube/api.h"

#include "kube/remote_api.h"

namespace gauger::kube {

std::shared_ptr<Api> connect(const std::filesystem::path& kubeconfig, const settings::Environment& environment) {
  return remote_api(find_access(kubeconfig, environment));
}

const char* name_of(Request::Method method) {
  using enum Request::Method;
  return method == kGet ? "GET" : method == kPost ? "POST" : method == kPut ? "PUT" : "PATCH";
}

std::string escaped(std::string_view name) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~";
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  const bool is_step = name == "." || name == "..";
  std::string text;
  for (const char character : name) {
    const auto byte = static_cast<unsigned char>(character);
    if (!is_step && kPlain.find(character) != std::string_view::npos) {
      text += character;
    } else {
      text += {'%', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return text;
}

bool is_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.find_first_of("/%") == std::string_view::npos;
}

}  // namespace gauger::kube
