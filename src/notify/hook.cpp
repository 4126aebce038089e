#include "notify/hook.h"

#include "base/file.h"
#include "base/text.h"
#include "base/version.h"

namespace gauger::notify {
namespace {

constexpr std::size_t kLongestUrlFile = 4096;
constexpr std::size_t kMostAnswerKept = 1024;

std::size_t keep_start_of_answer(char* bytes, std::size_t, std::size_t count, void* destination) {
  auto& answer = *static_cast<std::string*>(destination);
  answer.append(bytes, std::min(count, kMostAnswerKept - answer.size()));
  return count;
}

bool is_passing_status(long status) {
  return status == 408 || status == 425 || status == 429 || (status >= 500 && status != 501 && status != 505);
}

std::string cure_of_status(long status) {
  if (is_passing_status(status)) return "";
  if (status < 400) return "; it redirects, so set the URL that it leads to";
  return status == 401 || status == 403 ? "; check its token" : status == 404 ? "; check its URL" : "";
}

std::string token_in(const std::filesystem::path& file) { return file.empty() ? "" : settings::read_token(file); }

}  // namespace

void Hook::post(std::string_view json, const std::string& idempotency_key, const settings::Settings& settings) const {
  std::string answer;
  Transfer transfer(url, settings);
  std::vector<std::string> headers{"Content-Type: application/json", "Idempotency-Key: " + idempotency_key,
                                   "User-Agent: gauger/" + std::string(version()), "Expect:"};
  if (!token.empty()) headers.push_back("Authorization: Bearer " + token);
  transfer.set_list(CURLOPT_HTTPHEADER, headers);
  transfer.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size is set above.
  transfer.set(CURLOPT_POSTFIELDS, json.data());
  transfer.set(CURLOPT_WRITEFUNCTION, &keep_start_of_answer);
  transfer.set(CURLOPT_WRITEDATA, &answer);

  const CURLcode code = transfer.perform();
  // The status decides, even if the rest of the answer was lost.
  const auto status = transfer.get<long>(CURLINFO_RESPONSE_CODE);
  if (status >= 200 && status < 300) return;
  if (status < 200) throw transfer.failure(code);
  const std::string words = may_quote_answers && !trim(answer).empty() ? " (" + excerpt_of(answer) + ")" : "";
  Failure failure(is_passing_status(status) ? Failure::Kind::kPassing : Failure::Kind::kPermanent,
                  "it answered with status " + std::to_string(status) + words + cure_of_status(status));
  failure.pause = std::chrono::seconds{std::clamp<curl_off_t>(transfer.get<curl_off_t>(CURLINFO_RETRY_AFTER), 0, kDay)};
  throw Failure(failure);
}

std::optional<Hook> alertmanager_of(const settings::Settings& settings) {
  const std::string& text = settings.sending.alertmanager_url;
  if (text.empty()) return std::nullopt;
  return Hook{with_route(url_of(text, "http", "alertmanager_url"), "/api/v2/alerts"),
              token_in(settings.alertmanager_token_file), true};
}

std::optional<Hook> webhook_of(const settings::Settings& settings) {
  const std::string& text = settings.sending.webhook_url;
  const std::filesystem::path& file = settings.webhook_url_file;
  if (text.empty() && file.empty()) return std::nullopt;
  if (!text.empty() && !file.empty()) throw Error("webhook_url and webhook_url_file are both set; keep one");
  return Hook{file.empty()
                  ? url_of(text, "http", "webhook_url")
                  : url_of(std::string(trim(read_file(file, kLongestUrlFile))), "http", "what webhook_url_file holds"),
              token_in(settings.webhook_token_file)};
}

}  // namespace gauger::notify
