#pragma once

#include <string>

#include "model/share.h"

// How the ledger's URLs, SQL and values are put to PostgreSQL, and read back.
namespace gauger::ledger::postgres {

// The URL without its password and options. Throws, without repeating it, if it is not one that libpq reads as meant.
std::string name_of(const std::string& url);

// `$1` for `?` and `?1`.
std::string with_numbered_values(std::string_view sql);
// With the types that behave as SQLite's do.
std::string as_schema(std::string sql);

// A server takes neither NUL nor what is not UTF-8. Such a byte is stored as U+10FF00 plus its value, and so is each
// byte of a character that is in that range already.
void append_escaped(std::string& stored, std::string_view text);
bool has_escapes(std::string_view stored);
std::string unescaped(std::string_view stored);

// The numbers by which the server knows these types.
enum class Type : unsigned {
  kBoolean = 16,
  kBlob = 17,
  kBigint = 20,
  kSmallint = 21,
  kInteger = 23,
  kText = 25,
  kDouble = 701,
  kNumeric = 1700
};

bool is_number(Type type);
// From the binary form of a number.
Int128 integer_from(Type type, std::string_view bytes);
double real_from(Type type, std::string_view bytes);

}  // namespace gauger::ledger::postgres
