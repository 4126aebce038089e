#include "notify/relay.h"

#include "base/file.h"
#include "base/text.h"

namespace gauger::notify {
namespace {

constexpr std::size_t kLongestPassword = 4096;

// One mail's way through libcurl, whose own errors do not say what the server refused, or why.
struct Dialogue {
  std::string_view unsent;
  const std::function<void()>& before_end;
  std::exception_ptr stopped;
  bool has_named_recipient = false;
  bool is_handed_over = false;
  // The last line of the answer to the latest command, if that was a no.
  std::string refusal;

  static std::size_t read(char* bytes, std::size_t, std::size_t room, void* self) {
    auto& dialogue = *static_cast<Dialogue*>(self);
    const std::size_t count = dialogue.unsent.copy(bytes, room);
    dialogue.unsent.remove_prefix(count);
    if (count > 0 || dialogue.is_handed_over) return count;
    try {
      dialogue.before_end();
    } catch (...) {
      dialogue.stopped = std::current_exception();
      return CURL_READFUNC_ABORT;
    }
    dialogue.is_handed_over = true;
    return 0;
  }

  static int overhear(CURL*, curl_infotype kind, char* bytes, std::size_t count, void* self) {
    auto& dialogue = *static_cast<Dialogue*>(self);
    const std::string_view line(bytes, count);
    if (kind == CURLINFO_HEADER_OUT && !line.starts_with("QUIT")) {
      dialogue.refusal.clear();
      if (line.starts_with("RCPT TO:")) dialogue.has_named_recipient = true;
    } else if (kind == CURLINFO_HEADER_IN && (line.starts_with('4') || line.starts_with('5'))) {
      dialogue.refusal = line;
    }
    return 0;
  }
};

std::string cure_of_refusal(std::string_view refusal) {
  if (refusal.starts_with("535")) return "; check smtp_user and smtp_password_file";
  return refusal.starts_with("530") ? "; it wants a login (smtp_user) or TLS" : "";
}

Failure failure_of(const Dialogue& dialogue, const Transfer& transfer, CURLcode code, const std::string& place) {
  using enum Failure::Kind;
  const std::string& refusal = dialogue.refusal;
  Failure failure = transfer.failure(code);
  if (!refusal.empty()) {
    failure = {refusal.starts_with('4') ? kPassing : kPermanent,
               place + " answered \"" + excerpt_of(refusal) + "\"" + cure_of_refusal(refusal)};
    failure.is_servers = !dialogue.has_named_recipient;
  } else if (dialogue.is_handed_over) {
    failure.kind = kUnsure;
    failure.is_servers = false;
  } else if (code == CURLE_USE_SSL_FAILED) {
    failure = {kPermanent,
               place + " offers no STARTTLS; with `smtp_tls: optional` mail goes without it, but a login never does"};
  }
  return failure;
}

std::string password_in(const std::filesystem::path& file) {
  std::string password = read_file(file, kLongestPassword);
  password.erase(password.find_last_not_of("\r\n") + 1);
  if (password.empty() || printable(password) != password) {
    throw Error("the password file " + file.string() + " must hold one line of text");
  }
  return password;
}

}  // namespace

Relay::Relay(const settings::Settings& settings) : settings_(settings) {
  const settings::Sending& sending = settings.sending;
  if (sending.smtp_url.empty()) throw Error("mail needs a relay; set smtp_url, like smtp://mail.example.org:587");
  url_ = url_of(sending.smtp_url, "smtp", "smtp_url");
  if (url_.has_login) throw Error("smtp_url may hold no login; set smtp_user and smtp_password_file");
  if (sending.mail_from.empty()) throw Error("mail needs a sender; set mail_from, like gauger@example.org");
  if (sending.smtp_user.empty() != settings.smtp_password_file.empty()) {
    throw Error("a login needs both smtp_user and smtp_password_file; set the other, or neither");
  }
  if (!sending.smtp_user.empty()) password_ = password_in(settings.smtp_password_file);
}

long Relay::tls_demand() const {
  if (!password_.empty()) return CURLUSESSL_ALL;
  // A machine's own relay seldom has a certificate that can be checked.
  if (url_.is_loopback) return settings_.send_authority_file.empty() ? CURLUSESSL_NONE : CURLUSESSL_TRY;
  return settings_.sending.mails_in_clear ? CURLUSESSL_TRY : CURLUSESSL_ALL;
}

void Relay::send(const std::string& recipient, std::string_view message,
                 const std::function<void()>& before_end) const {
  Dialogue dialogue{message, before_end};
  Transfer transfer(url_, settings_);
  transfer.set(CURLOPT_USE_SSL, tls_demand());
  if (!password_.empty()) {
    transfer.set(CURLOPT_USERNAME, settings_.sending.smtp_user.c_str());
    transfer.set(CURLOPT_PASSWORD, password_.c_str());
  }
  // The whole transfer's timeout does not cover the answer to QUIT, for which libcurl would wait two minutes.
  transfer.set(CURLOPT_SERVER_RESPONSE_TIMEOUT,
               static_cast<long>(std::chrono::ceil<std::chrono::seconds>(settings_.sending.timeout).count()));
  transfer.set(CURLOPT_MAIL_FROM, settings_.sending.mail_from.c_str());
  transfer.set_list(CURLOPT_MAIL_RCPT, {recipient});
  transfer.set(CURLOPT_UPLOAD, 1L);
  transfer.set(CURLOPT_READFUNCTION, &Dialogue::read);
  transfer.set(CURLOPT_READDATA, &dialogue);
  transfer.set(CURLOPT_DEBUGFUNCTION, &Dialogue::overhear);
  transfer.set(CURLOPT_DEBUGDATA, &dialogue);
  transfer.set(CURLOPT_VERBOSE, 1L);

  const CURLcode code = transfer.perform();
  if (dialogue.stopped) std::rethrow_exception(dialogue.stopped);
  if (code != CURLE_OK) throw failure_of(dialogue, transfer, code, url_.place);
}

}  // namespace gauger::notify
