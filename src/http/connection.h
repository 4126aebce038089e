#pragma once

// Asio is slow to compile, so only server.cpp includes this.

#include <array>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <memory>
#include <optional>

#include "http/exchange.h"
#include "http/limits.h"

namespace gauger::http {

// One client's requests, one after another. It lives on the I/O thread, for as long as a handler holds it.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Socket = boost::asio::generic::stream_protocol::socket;
  using Time = std::chrono::steady_clock::time_point;
  // Must see to it that reply() is called, on the I/O thread.
  using Handler = std::function<void(const std::shared_ptr<Connection>&, Request)>;

  Connection(Socket socket, Duration idle_time, Exchange::Gate gate, Handler handler)
      : socket_(std::move(socket)),
        timer_(socket_.get_executor()),
        idle_time_(idle_time),
        gate_(std::move(gate)),
        handler_(std::move(handler)) {}

  void start() { next_request(); }

  void start(boost::asio::ssl::context& context) {
    close_in(idle_time_);
    tls_.emplace(socket_, context);
    tls_->async_handshake(boost::asio::ssl::stream_base::server,
                          [self = shared_from_this()](const Code& error) { error ? self->close() : self->start(); });
  }

  void reply(Response response) {
    stream_ = response.stream;
    output_ = exchange_->write(std::move(response));
    if (stream_ && exchange_->wants_body()) await_hang_up();
    write_from(0);
  }

  bool is_streaming() const { return stream_ && is_open(); }

  // Sends what its stream has now, unless it is still sending.
  void pump(bool is_quiet = false) {
    if (!is_streaming() || !output_.empty()) return;
    output_ = stream_(is_quiet);
    if (!output_.empty()) write_from(0);
  }

  // When it will be closed unless the client moves. Never, while it waits for reply() or for its stream.
  Time deadline() const { return stream_ && output_.empty() ? Time::max() : timer_.expiry(); }
  std::size_t admitted_bytes() const { return exchange_ ? exchange_->admitted_bytes() : 0; }
  bool is_open() const { return socket_.is_open(); }

  void close() {
    Code ignored;
    std::ignore = socket_.close(ignored);
    timer_.cancel();
  }

 private:
  using Code = boost::system::error_code;
  // One type for every step, so that Asio's templates are instantiated once.
  using Step = std::function<void(const Code&, std::size_t)>;

  static constexpr Duration kLingerTime = std::chrono::seconds{2};

  // `next` gets the count of bytes moved. A failure closes the connection.
  Step then(std::function<void(std::size_t)> next) {
    return [self = shared_from_this(), next = std::move(next)](const Code& error, std::size_t count) {
      error || !self->is_open() ? self->close() : next(count);
    };
  }

  void close_in(Duration time) {
    timer_.expires_after(time);
    timer_.async_wait([weak = weak_from_this()](const Code&) {
      // The deadline may have moved since this handler was queued.
      if (const auto self = weak.lock(); self && self->deadline() <= Time::clock::now()) self->close();
    });
  }

  void next_request() {
    output_.clear();
    output_.shrink_to_fit();
    exchange_.emplace(gate_);
    close_in(idle_time_);
    parse();
  }

  void parse() {
    Exchange::Outcome outcome = exchange_->read(input_);
    if (auto* request = std::get_if<Request>(&outcome)) {
      timer_.expires_at(Time::max());
      handler_(shared_from_this(), std::move(*request));
    } else if (auto* refusal = std::get_if<Response>(&outcome)) {
      reply(std::move(*refusal));
    } else {
      invite(exchange_->take_expectation() ? Exchange::kContinue : "");
    }
  }

  // Sends what the client waits for, and reads on.
  void invite(std::string_view words) {
    if (words.empty()) return read();
    write_block(boost::asio::buffer(words), [this, words](std::size_t count) { invite(words.substr(count)); });
  }

  void read() {
    read_block([this](std::size_t count) {
      input_.append(block_.data(), count);
      parse();
    });
  }

  void read_block(std::function<void(std::size_t)> next) {
    const auto block = boost::asio::buffer(block_);
    Step step = then(std::move(next));
    tls_ ? tls_->async_read_some(block, std::move(step)) : socket_.async_read_some(block, std::move(step));
  }

  void write_from(std::size_t sent) {
    if (sent == output_.size()) {
      if (stream_ && exchange_->wants_body()) return await_stream();
      exchange_->keeps_alive() && !stream_ ? next_request() : finish();
      return;
    }
    close_in(stream_ ? kMaxStallTime : idle_time_);
    write_block(boost::asio::buffer(output_) + sent, [this, sent](std::size_t count) { write_from(sent + count); });
  }

  void write_block(boost::asio::const_buffer block, std::function<void(std::size_t)> next) {
    Step step = then(std::move(next));
    tls_ ? tls_->async_write_some(block, std::move(step)) : socket_.async_write_some(block, std::move(step));
  }

  void await_stream() {
    output_.clear();
    timer_.expires_after(kHeartbeat);
    timer_.async_wait([weak = weak_from_this()](const Code& moved) {
      if (const auto self = weak.lock(); self && !moved) self->pump(true);
    });
    pump();
  }

  // This read also keeps the connection alive while its stream has nothing.
  void await_hang_up() {
    read_block([this](std::size_t) { await_hang_up(); });
  }

  // Closing with bytes unread would reset the connection, and the client could lose the answer that says why.
  void finish() {
    stream_ = nullptr;
    close_in(std::min(kLingerTime, idle_time_));
    auto linger = [self = shared_from_this()](Code ignored) {
      std::ignore = self->socket_.shutdown(Socket::shutdown_send, ignored);
      self->discard();
    };
    tls_ ? tls_->async_shutdown(std::move(linger)) : linger({});
  }

  void discard() {
    socket_.async_read_some(boost::asio::buffer(block_), then([this](std::size_t) { discard(); }));
  }

  Socket socket_;
  std::optional<boost::asio::ssl::stream<Socket&>> tls_;
  boost::asio::steady_timer timer_;
  Duration idle_time_;
  Exchange::Gate gate_;
  Handler handler_;
  std::optional<Exchange> exchange_;
  std::array<char, 4096> block_;
  std::string input_;
  std::string output_;
  std::function<std::string(bool)> stream_;
};

}  // namespace gauger::http
