#include "http/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "http/limits.h"

namespace gauger::http {
namespace {

// What is shorter fits in one packet as it is.
constexpr std::size_t kShortestCompressed = 1400;
// The higher levels cost JSON far more time than they save bytes.
constexpr int kGzipLevel = 4;
constexpr int kWithGzipFrame = 16;
constexpr int kZlibMemoryLevel = 8;

std::string gzipped(std::string_view text) {
  z_stream stream{};
  if (deflateInit2(&stream, kGzipLevel, Z_DEFLATED, MAX_WBITS + kWithGzipFrame, kZlibMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw Error("cannot start zlib");
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  std::string packed;
  std::array<char, 16384> block{};
  for (int result = Z_OK; result != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    result = deflate(&stream, Z_FINISH);
    if (result != Z_OK && result != Z_STREAM_END) throw Error("zlib cannot compress the answer");
    packed.append(block.data(), block.size() - stream.avail_out);
  }
  return packed;
}

}  // namespace

bool accepts_gzip(std::string_view encodings) {
  for (const std::string_view item : split(encodings, ',')) {
    const auto parts = split(item, ';');
    if (to_lower(trim(parts.front())) != "gzip") continue;
    const std::string weight = parts.size() > 1 ? to_lower(trim(parts[1])) : "";
    return !weight.starts_with("q=") || parse_number<double>(weight.substr(2)) > 0.0;
  }
  return false;
}

Response encoded_for(const Request& request, Response response) {
  const std::size_t size = response.body.size();
  if (response.stream || size < kShortestCompressed || size > kMaxAnswerBytes) return response;
  response.headers.emplace_back("Vary", "Accept-Encoding");
  if (!request.accepts_gzip) return response;
  response.body = gzipped(response.body);
  response.headers.emplace_back("Content-Encoding", "gzip");
  return response;
}

}  // namespace gauger::http
