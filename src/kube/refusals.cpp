#include "kube/refusals.h"

#include "base/scanning.h"
#include "base/text.h"
#include "kube/fields.h"

namespace gauger::kube {
namespace {

constexpr std::size_t kLongestReason = 500;

std::string reason_in(std::string_view body) {
  try {
    return text_at(parse_json(body, {"message"}), "message");
  } catch (const Error&) {
    return std::string(split(trim(body), '\n').front());
  }
}

// Only the server knows which right is lacking: it may be that to impersonate, or admission may be the cause.
std::string missing_right(std::string_view reason) {
  if (!take_before(reason, "\" cannot ")) return {};
  const auto verb = take_before(reason, " resource \"");
  const auto resource = take_before(reason, "\" in API group \"");
  const auto group = take_before(reason, "\"");
  if (!verb || !resource || !group) return {};
  return "give gauger's RBAC role the verb " + quote(*verb) + " on " + quote(*resource) +
         (group->empty() ? "" : " in the group " + quote(*group));
}

std::string cure_of(int status, std::string_view reason) {
  if (status == 401) return "gauger's token or client certificate is wrong or has expired";
  if (status == 403) return missing_right(reason);
  if (status == 429) return "if this lasts, give gauger's requests a priority level with more room";
  if (status / 100 == 3) return "gauger follows no redirection, so name the API server itself";
  return {};
}

}  // namespace

std::string refusal_text(const std::string& server, const Request& request, int status, std::string_view body) {
  const std::string reason = reason_in(body);
  const char* method = name_of(request.method);
  std::string text = server + " answered " + std::to_string(status) + " to " + method + " " + printable(request.path);
  if (!reason.empty()) text += ": " + printable(trim(std::string_view(reason).substr(0, kLongestReason)));
  if (const std::string cure = cure_of(status, reason); !cure.empty()) text += "; " + cure;
  return text;
}

}  // namespace gauger::kube
