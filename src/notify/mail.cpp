#include "notify/mail.h"

#include <fmt/chrono.h>
#include <openssl/evp.h>

#include "base/text.h"

namespace gauger::notify {
namespace {

constexpr std::size_t kLongestLine = 76;
constexpr std::size_t kBytesInBase64Line = kLongestLine / 4 * 3;
// As an encoded word after `Subject: `, these fill a line.
constexpr std::size_t kBytesInEncodedWord = 39;

std::string base64_of(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string base64_lines(std::string_view bytes) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += kBytesInBase64Line) {
    text.append(base64_of(bytes.substr(at, kBytesInBase64Line))).append("\r\n");
  }
  return text;
}

std::string quoted_printable(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string encoded;
  for (const std::string_view line : split(text, '\n')) {
    std::size_t column = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const auto byte = static_cast<unsigned char>(line[at]);
      const bool is_plain = byte == ' ' ? at + 1 < line.size() : byte > ' ' && byte <= '~' && byte != '=';
      const std::string piece = is_plain ? std::string(1, line[at]) : fmt::format("={:02X}", byte);
      if (column + piece.size() >= kLongestLine) {
        encoded += "=\r\n";
        column = 0;
      }
      encoded += piece;
      column += piece.size();
    }
    encoded += "\r\n";
  }
  return encoded;
}

std::string subject_header(std::string_view subject) {
  const std::string text = printable(subject);
  std::string header = "Subject: " + text;
  // A reader would decode what looks like an encoded word, and that could hold anything.
  const bool is_plain =
      std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; }) && text.find("=?") == std::string::npos;
  if (is_plain && header.size() <= kLongestLine) return header + "\r\n";
  header = "Subject:";
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = first_bytes(rest, kBytesInEncodedWord);
    header.append(" =?utf-8?B?").append(base64_of(word)).append("?=\r\n");
    rest.remove_prefix(word.size());
  }
  return header;
}

std::string text_part(std::string_view subtype, std::string_view text) {
  return fmt::format("Content-Type: text/{}; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n{}",
                     subtype, quoted_printable(valid_utf8(text)));
}

std::string csv_part(const Mail& mail) {
  return fmt::format(
      "Content-Type: text/csv; charset=utf-8\r\nContent-Transfer-Encoding: base64\r\n"
      "Content-Disposition: attachment;\r\n filename=\"{}\"\r\n\r\n{}",
      mail.csv_name, base64_lines(valid_utf8(mail.csv)));
}

// Neither encoding can give `=_`, so no part can hold the boundary.
std::string multipart(std::string_view subtype, const std::string& first, const std::string& second) {
  return fmt::format(
      "Content-Type: multipart/{0}; boundary=\"=_{0}\"\r\n\r\n--=_{0}\r\n{1}\r\n--=_{0}\r\n{2}\r\n--=_{0}--\r\n",
      subtype, first, second);
}

}  // namespace

std::string message_of(const Mail& mail, Seconds now, std::string_view id) {
  std::string body = text_part("plain", mail.text);
  if (!mail.html.empty()) body = multipart("alternative", body, text_part("html", mail.html));
  if (!mail.csv_name.empty()) body = multipart("mixed", body, csv_part(mail));
  return fmt::format(
      "Date: {:%a, %d %b %Y %H:%M:%S} +0000\r\nFrom: gauger <{}>\r\nTo: {}\r\n{}Message-ID: <{}{}>\r\n"
      "Auto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\n{}",
      fmt::gmtime(static_cast<std::time_t>(now)), mail.from, join(mail.to, ",\r\n "), subject_header(mail.subject), id,
      mail.from.substr(mail.from.find('@')), body);
}

std::string preview_of(const Mail& mail) {
  const std::string attached = mail.csv_name.empty() ? "" : "Attached: " + mail.csv_name + "\n";
  return fmt::format("To: {}\nSubject: {}\n{}\n{}", join(mail.to, ", "), printable(mail.subject), attached, mail.text);
}

std::string describe_window(Interval window, const settings::Zone& zone) {
  const cctz::civil_day first(zone.local(window.from));
  const cctz::civil_day end(zone.local(window.to));
  if (window.empty() || zone.start_of(first) != window.from || zone.start_of(end) != window.to) {
    return zone.format_local(window.from) + " to " + zone.format_local(window.to);
  }
  const auto day_of = [&](Seconds time) { return std::string(split(zone.format_local(time), ' ').front()); };
  return first + 1 == end ? day_of(window.from) : day_of(window.from) + " to " + day_of(window.to - 1);
}

std::string subject_line(const std::string& words, bool simulated) { return (simulated ? "SIMULATED: " : "") + words; }

}  // namespace gauger::notify
