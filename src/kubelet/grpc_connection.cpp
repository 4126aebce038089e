#include "kubelet/grpc_connection.h"

#include <nghttp2/nghttp2.h>
#include <sys/socket.h>

#include <array>

#include "base/error.h"

namespace gauger::kubelet::grpc {
namespace {

// Clients refuse trailers of more than 8 KiB.
constexpr std::size_t kLongestComplaint = 2000;

std::string_view text_at(const std::uint8_t* bytes, std::size_t count) {
  return {reinterpret_cast<const char*>(bytes), count};
}

// nghttp2 copies both.
nghttp2_nv header(std::string_view name, std::string_view value) {
  const auto bytes_of = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes_of(name), bytes_of(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '%';
    encoded +=
        is_plain ? std::string{static_cast<char>(byte)} : std::string{'%', kDigits[byte / 16], kDigits[byte % 16]};
  }
  return encoded;
}

}  // namespace

void Reply::send(std::string_view message) {
  const std::lock_guard lock(mutex_);
  next_ = framed(message);
  wake_();
}

void Reply::finish(End end) {
  const std::lock_guard lock(mutex_);
  end_ = std::move(end);
  wake_();
}

std::size_t Reply::take(std::span<std::uint8_t> room, std::optional<End>& end) {
  const std::lock_guard lock(mutex_);
  if (leaving_.empty()) leaving_.swap(next_);
  const std::size_t count = leaving_.copy(reinterpret_cast<char*>(room.data()), room.size());
  leaving_.erase(0, count);
  if (leaving_.empty() && next_.empty()) end = end_;
  return count;
}

struct Connection::Callbacks {
  static Connection& of(void* self) { return *static_cast<Connection*>(self); }

  static ssize_t write(nghttp2_session*, const std::uint8_t* bytes, std::size_t count, int, void* self) {
    const ssize_t sent = ::send(of(self).descriptor(), bytes, count, MSG_NOSIGNAL);
    if (sent >= 0) return sent;
    return errno == EAGAIN ? NGHTTP2_ERR_WOULDBLOCK : NGHTTP2_ERR_CALLBACK_FAILURE;
  }

  static int header_came(nghttp2_session*, const nghttp2_frame* frame, const std::uint8_t* name, std::size_t name_size,
                         const std::uint8_t* value, std::size_t value_size, std::uint8_t, void* self) {
    if (text_at(name, name_size) == ":path") of(self).calls_[frame->hd.stream_id].method = text_at(value, value_size);
    return 0;
  }

  static int data_came(nghttp2_session*, std::uint8_t, std::int32_t stream, const std::uint8_t* bytes,
                       std::size_t count, void* self) {
    Call& call = of(self).calls_[stream];
    call.is_too_long |= call.body.size() + count > kPrefixBytes + kMostRequestBytes;
    if (!call.is_too_long) call.body += text_at(bytes, count);
    return 0;
  }

  static int frame_came(nghttp2_session*, const nghttp2_frame* frame, void* self) {
    const nghttp2_frame_hd& head = frame->hd;
    if ((head.type == NGHTTP2_HEADERS || head.type == NGHTTP2_DATA) && (head.flags & NGHTTP2_FLAG_END_STREAM) != 0) {
      of(self).answer(head.stream_id, of(self).calls_[head.stream_id]);
    }
    return 0;
  }

  static int stream_closed(nghttp2_session*, std::int32_t stream, std::uint32_t, void* self) {
    of(self).calls_.erase(stream);
    return 0;
  }

  static ssize_t give_data(nghttp2_session* session, std::int32_t stream, std::uint8_t* room, std::size_t size,
                           std::uint32_t* flags, nghttp2_data_source*, void* self) {
    const auto call = of(self).calls_.find(stream);
    if (call == of(self).calls_.end()) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    std::optional<Reply::End> end;
    const auto count = static_cast<ssize_t>(call->second.reply->take({room, size}, end));
    if (!end) return count > 0 ? count : static_cast<ssize_t>(NGHTTP2_ERR_DEFERRED);
    *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
    const std::string status = std::to_string(static_cast<int>(end->status));
    const std::string complaint = percent_encoded(end->complaint.substr(0, kLongestComplaint));
    const std::array trailers{header("grpc-status", status), header("grpc-message", complaint)};
    nghttp2_submit_trailer(session, stream, trailers.data(), complaint.empty() ? 1 : 2);
    return count;
  }
};

Connection::Connection(Descriptor socket, const Handler& handler, std::function<void()> wake)
    : socket_(std::move(socket)), handler_(handler), wake_(std::move(wake)) {
  nghttp2_session_callbacks* callbacks = nullptr;
  nghttp2_option* option = nullptr;
  nghttp2_session* session = nullptr;
  if (nghttp2_session_callbacks_new(&callbacks) == 0 && nghttp2_option_new(&option) == 0) {
    nghttp2_session_callbacks_set_send_callback(callbacks, &Callbacks::write);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, &Callbacks::header_came);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, &Callbacks::data_came);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, &Callbacks::frame_came);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, &Callbacks::stream_closed);
    // HTTP's rules would refuse the socket's path, which older kubelets send as the authority.
    nghttp2_option_set_no_http_messaging(option, 1);
    nghttp2_session_server_new2(&session, callbacks, this, option);
  }
  nghttp2_option_del(option);
  nghttp2_session_callbacks_del(callbacks);
  if (session == nullptr) throw std::bad_alloc();
  session_.reset(session, nghttp2_session_del);
  const nghttp2_settings_entry limit{NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, kMostCalls};
  nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, &limit, 1);
}

bool Connection::wants_to_write() const { return nghttp2_session_want_write(session_.get()) != 0; }

bool Connection::advance() {
  std::array<std::uint8_t, 1 << 14> block;
  const ssize_t count = ::recv(descriptor(), block.data(), block.size(), 0);
  if (count == 0 || (count < 0 && errno != EAGAIN)) return false;
  if (count > 0 && nghttp2_session_mem_recv(session_.get(), block.data(), count) < 0) return false;
  for (const auto& [stream, call] : calls_) nghttp2_session_resume_data(session_.get(), stream);
  return nghttp2_session_send(session_.get()) == 0 &&
         (nghttp2_session_want_read(session_.get()) != 0 || wants_to_write());
}

void Connection::answer(std::int32_t stream, Call& call) {
  call.reply = std::make_shared<Reply>(wake_);
  const std::array headers{header(":status", "200"), header("content-type", "application/grpc")};
  const nghttp2_data_provider data{.read_callback = &Callbacks::give_data};
  nghttp2_submit_response(session_.get(), stream, headers.data(), headers.size(), &data);
  if (call.is_too_long) {
    const std::string limit = std::to_string(kMostRequestBytes >> 20);
    return call.reply->finish({Status::kResourceExhausted, "the request is longer than " + limit + " MiB"});
  }
  try {
    handler_(call.method, unframed(call.body), call.reply);
  } catch (const std::exception& error) {
    call.reply->finish({Status::kInvalidArgument, error.what()});
  }
}

}  // namespace gauger::kubelet::grpc
