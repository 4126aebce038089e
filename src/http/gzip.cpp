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
constexpr int kGzipWindow = MAX_WBITS + 16;
constexpr int kZlibMemoryLevel = 8;

using ZlibEnd = std::unique_ptr<z_stream, int (*)(z_stream*)>;

// All that `step`, which is deflate or inflate, makes of the input.
std::string run_zlib(z_stream& stream, int (*step)(z_stream*, int), int flush, std::string_view input,
                     std::size_t most) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  std::string output;
  std::array<char, 16384> block{};
  for (int result = Z_OK; result != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    result = step(&stream, flush);
    output.append(block.data(), block.size() - stream.avail_out);
    if ((result != Z_OK && result != Z_STREAM_END) || output.size() > most)
      throw Error("gzip data is damaged or too long");
  }
  return output;
}

}  // namespace

std::string gzipped(std::string_view text, Effort effort) {
  z_stream stream{};
  if (deflateInit2(&stream, static_cast<int>(effort), Z_DEFLATED, kGzipWindow, kZlibMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw Error("cannot start zlib");
  }
  const ZlibEnd end(&stream, deflateEnd);
  return run_zlib(stream, deflate, Z_FINISH, text, deflateBound(&stream, text.size()));
}

std::string gunzipped(std::string_view packed, std::size_t most_bytes) {
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw Error("cannot start zlib");
  const ZlibEnd end(&stream, inflateEnd);
  return run_zlib(stream, inflate, Z_NO_FLUSH, packed, most_bytes);
}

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
