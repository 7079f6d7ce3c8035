#include "service/store/connection.h"

#include <hiredis/hiredis.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <deque>

#include "service/base/status.h"
#include "service/io/system.h"

namespace pagewarden::store {
namespace {

namespace asio = boost::asio;
using asio::use_awaitable;
using Generic = asio::generic::stream_protocol;

Reply FromHiredis(const redisReply& raw) {
  Reply reply;
  if (raw.type == REDIS_REPLY_INTEGER) {
    reply = {.type = Reply::Type::kInteger, .integer = raw.integer};
  } else if (raw.type == REDIS_REPLY_ARRAY) {
    reply.type = Reply::Type::kArray;
    for (size_t i = 0; i < raw.elements; ++i) reply.items.push_back(FromHiredis(*raw.element[i]));
  } else if (raw.type != REDIS_REPLY_NIL) {
    reply.type = raw.type == REDIS_REPLY_ERROR ? Reply::Type::kError : Reply::Type::kText;
    reply.text.assign(raw.str, raw.len);
  }
  return reply;
}

// hiredis's formatter would copy each page twice more.
void AppendFormatted(const Command& command, std::string& out) {
  constexpr size_t kFraming = 16;
  size_t size = out.size() + kFraming;
  for (const std::string& word : command) size += word.size() + kFraming;
  out.reserve(size);
  StrAppend(&out, "*", command.size(), "\r\n");
  for (const std::string& word : command) StrAppend(&out, "$", word.size(), "\r\n", word, "\r\n");
}

class AsioConnection : public Connection, public std::enable_shared_from_this<AsioConnection> {
 public:
  AsioConnection(io::Loop& loop, absl::Duration timeout)
      : loop_(loop), timeout_(timeout), resolver_(loop.context()), socket_(loop.context()) {}

  Task<absl::Status> Connect(const Address& address, const std::optional<source::Route>& tls) {
    loop_.Spawn(Watch(shared_from_this()));
    try {
      co_await ConnectSocket(address);
      if (tls) co_await Handshake(address, *tls);
    } catch (const boost::system::system_error& error) {
      Fail(error.code().message());
    }
    connecting_ = false;
    if (is_open()) loop_.Spawn(Read(shared_from_this()));
    co_return failure_;
  }

  Result<Reply> Call(const Command& command, bool asking) override {
    if (!is_open()) co_return failure_;
    const auto self = shared_from_this();
    if (waiting_.empty()) last_heard_ = absl::Now();
    if (asking) {
      AppendFormatted({"ASKING"}, outbox_);
      waiting_.push_back(nullptr);
    }
    Waiter waiter;
    AppendFormatted(command, outbox_);
    waiting_.push_back(&waiter);
    if (!std::exchange(writing_, true)) loop_.Spawn(Write(self));
    while (!waiter.reply && is_open()) co_await waiter.done.Wait(absl::InfiniteDuration());
    if (!waiter.reply) co_return failure_;
    co_return *std::move(waiter.reply);
  }

  bool is_open() const override { return failure_.ok(); }
  void Close() override { Fail("the connection was closed"); }

 private:
  struct Waiter {
    std::optional<Reply> reply;
    io::Signal done;
  };

  Task<> ConnectSocket(const Address& address) {
    std::vector<Generic::endpoint> endpoints;
    if (address.port == 0) {
      endpoints.emplace_back(asio::local::stream_protocol::endpoint(address.host));
    } else {
      const auto found =
          co_await resolver_.async_resolve(address.host, StrCat(address.port), use_awaitable);
      for (const auto& entry : found) endpoints.emplace_back(entry.endpoint());
    }
    if (!is_open()) co_return;
    co_await asio::async_connect(socket_, endpoints, use_awaitable);
    if (address.port != 0) socket_.set_option(asio::ip::tcp::no_delay(true));
  }

  Task<> Handshake(const Address& address, const source::Route& tls) {
    asio::ssl::context context(asio::ssl::context::tls_client);
    if (tls.ca_file.empty()) {
      context.set_default_verify_paths();
    } else {
      context.load_verify_file(tls.ca_file);
    }
    if (!tls.cert_file.empty()) {
      context.use_certificate_chain_file(tls.cert_file);
      context.use_private_key_file(tls.key_file, asio::ssl::context::pem);
    }
    tls_.emplace(socket_, context);
    tls_->set_verify_mode(asio::ssl::verify_peer);
    tls_->set_verify_callback(asio::ssl::host_name_verification(address.host));
    SSL_set_tlsext_host_name(tls_->native_handle(), address.host.c_str());
    co_await tls_->async_handshake(asio::ssl::stream_base::client, use_awaitable);
  }

  Task<> Write(std::shared_ptr<AsioConnection> /*self*/) {
    try {
      while (!outbox_.empty()) {
        const std::string bytes = std::exchange(outbox_, {});
        if (tls_) {
          co_await asio::async_write(*tls_, asio::buffer(bytes), use_awaitable);
        } else {
          co_await asio::async_write(socket_, asio::buffer(bytes), use_awaitable);
        }
      }
    } catch (const boost::system::system_error& error) {
      Fail(error.code().message());
    }
    writing_ = false;
  }

  Task<> Read(std::shared_ptr<AsioConnection> /*self*/) {
    const std::unique_ptr<redisReader, decltype(&redisReaderFree)> reader(redisReaderCreate(),
                                                                          redisReaderFree);
    std::vector<char> block(131'072);
    try {
      while (is_open()) {
        const size_t size =
            co_await (tls_ ? tls_->async_read_some(asio::buffer(block), use_awaitable)
                           : socket_.async_read_some(asio::buffer(block), use_awaitable));
        last_heard_ = absl::Now();
        redisReaderFeed(reader.get(), block.data(), size);
        Dispatch(*reader);
      }
    } catch (const boost::system::system_error& error) {
      Fail(error.code().message());
    }
  }

  void Dispatch(redisReader& reader) {
    while (true) {
      void* raw = nullptr;
      if (redisReaderGetReply(&reader, &raw) != REDIS_OK)
        return Fail("it does not speak Redis's protocol");
      if (raw == nullptr) return;
      Reply reply = FromHiredis(*static_cast<redisReply*>(raw));
      freeReplyObject(raw);
      if (waiting_.empty()) return Fail(Printable(reply.text));
      if (Waiter* waiter = waiting_.front()) {
        waiter->reply = std::move(reply);
        waiter->done.Notify();
      }
      waiting_.pop_front();
    }
  }

  // Gives up on a server that owes an answer and is silent. A long queue that moves is no fault.
  Task<> Watch(std::shared_ptr<AsioConnection> /*self*/) {
    bool overdue = false;
    while (is_open()) {
      co_await failed_.Wait(timeout_ / 8);
      const bool silent =
          (connecting_ || !waiting_.empty()) && absl::Now() - last_heard_ > timeout_;
      // Twice in a row, since it may be this process that was held up.
      if (std::exchange(overdue, silent) && silent) {
        Fail("no answer within " + absl::FormatDuration(timeout_));
      }
    }
  }

  void Fail(const std::string& why) {
    if (!is_open()) return;
    failure_ = absl::UnavailableError(why);
    boost::system::error_code ignored;
    std::ignore = socket_.close(ignored);
    resolver_.cancel();
    for (Waiter* waiter : std::exchange(waiting_, {})) {
      if (waiter != nullptr) waiter->done.Notify();
    }
    failed_.Notify();
  }

  io::Loop& loop_;
  absl::Duration timeout_;
  asio::ip::tcp::resolver resolver_;
  Generic::socket socket_;
  std::optional<asio::ssl::stream<Generic::socket&>> tls_;
  std::string outbox_;
  std::deque<Waiter*> waiting_;  // In the order sent; null where the reply is of no interest.
  absl::Time last_heard_ = absl::Now();
  bool connecting_ = true;
  bool writing_ = false;
  absl::Status failure_;
  io::Signal failed_;
};

Task<absl::Status> LogIn(Connection& connection, const Login& login) {
  if (!login.password) co_return absl::OkStatus();
  CO_ASSIGN_OR_RETURN(std::string password, io::ReadSecret(*login.password));
  Command command = {"AUTH", std::move(password)};
  if (!login.username.empty()) command.insert(command.begin() + 1, login.username);
  CO_ASSIGN_OR_RETURN(const Reply reply, co_await connection.Call(command, false));
  // Not Redis's own words, which can quote the command.
  if (reply.is_error()) co_return absl::UnavailableError("it refused the user name or password");
  co_return absl::OkStatus();
}

}  // namespace

Result<std::shared_ptr<Connection>> Connection::Open(io::Loop& loop, const Address& address,
                                                     const RedisOptions& options,
                                                     const Login& login) {
  const absl::Duration waits =
      options.wait_replicas > 0 ? options.wait_timeout : absl::ZeroDuration();
  const auto connection = std::make_shared<AsioConnection>(loop, options.timeout + waits);
  absl::Status status = co_await connection->Connect(address, options.tls);
  if (status.ok()) status = co_await LogIn(*connection, login);
  if (status.ok()) co_return connection;
  connection->Close();
  co_return status;
}

}  // namespace pagewarden::store
