#pragma once

#include <string_view>

// The plain forms alone: what passes needs no quoting, and can neither end a header nor steer a relay.
namespace gauger::settings {

// What may stand before the `@`, for a name that a user may have chosen.
bool is_plain_mailbox(std::string_view text);
bool is_mail_domain(std::string_view text);
// As an operator writes one, so its mailbox may also have a few marks such as `'`.
bool is_mail_address(std::string_view text);

}  // namespace gauger::settings
