#include "service/io/http_server.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_split.h"

namespace pagewarden::io {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using asio::ip::tcp;
using Socket = std::shared_ptr<tcp::socket>;

constexpr size_t kMaxBodyBytes = 4'000'000;
constexpr std::chrono::seconds kPatience{60};

http::Request FromWire(wire::request<wire::string_body> message) {
  http::Request request{.method = std::string(message.method_string()),
                        .body = std::move(message.body())};
  const std::string target(message.target());
  std::tie(request.url.path, request.url.query) =
      std::pair<std::string, std::string>(absl::StrSplit(target, absl::MaxSplits('?', 1)));
  for (const auto& field : message) {
    request.headers.Add(std::string(field.name_string()), std::string(field.value()));
  }
  return request;
}

wire::response<wire::string_body> ToWire(http::Response response) {
  wire::response<wire::string_body> message;
  message.result(response.status);
  for (const auto& [name, value] : response.headers) message.insert(name, value);
  message.body() = std::move(response.body);
  message.prepare_payload();
  return message;
}

class BeastServer : public HttpServer, public std::enable_shared_from_this<BeastServer> {
 public:
  BeastServer(Loop& loop, const tcp::endpoint& endpoint, Handler handler)
      : loop_(loop),
        acceptor_(loop.context(), endpoint),
        port_(acceptor_.local_endpoint().port()),
        handler_(std::move(handler)) {}

  int port() const override { return port_; }

  Task<> Close() override {
    acceptor_.close();
    for (const Socket& socket : reading_) socket->close();
    co_return;
  }

  Task<> Accept(std::shared_ptr<BeastServer> self) {
    while (acceptor_.is_open()) {
      try {
        auto socket = std::make_shared<tcp::socket>(loop_.context());
        co_await acceptor_.async_accept(*socket, asio::use_awaitable);
        loop_.Spawn(Converse(self, std::move(socket)));
        continue;
      } catch (const boost::system::system_error&) {
        if (!acceptor_.is_open()) break;
      }
      co_await Sleep(absl::Milliseconds(100));  // Most likely out of descriptors.
    }
  }

 private:
  Task<> Converse(std::shared_ptr<BeastServer> /*self*/, Socket socket) {
    boost::beast::flat_buffer buffer;
    asio::steady_timer patience(loop_.context());
    const auto hurry = [&] {
      patience.expires_after(kPatience);
      patience.async_wait([socket](boost::system::error_code cancelled) {
        if (!cancelled) socket->close();
      });
    };
    const absl::Cleanup forget = [&] { reading_.erase(socket); };
    try {
      socket->set_option(tcp::no_delay(true));
      for (bool again = true; again && acceptor_.is_open();) {
        wire::request_parser<wire::string_body> parser;
        parser.body_limit(kMaxBodyBytes);
        parser.header_limit(32768);
        hurry();
        reading_.insert(socket);
        co_await wire::async_read(*socket, buffer, parser, asio::use_awaitable);
        reading_.erase(socket);
        patience.cancel();
        again = parser.keep_alive();
        const unsigned version = parser.get().version();
        auto response = ToWire(co_await handler_(FromWire(parser.release())));
        response.version(version);
        response.keep_alive(again);
        hurry();
        co_await wire::async_write(*socket, response, asio::use_awaitable);
      }
    } catch (const boost::system::system_error&) {
      co_return;  // The peer left, stalled or does not speak HTTP.
    }
  }

  Loop& loop_;
  tcp::acceptor acceptor_;
  int port_;
  Handler handler_;
  std::set<Socket> reading_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<HttpServer>> HttpServer::Listen(Loop& loop, const std::string& host,
                                                               int port, Handler handler) {
  try {
    const tcp::endpoint endpoint =
        *tcp::resolver(loop.context()).resolve(host, StrCat(port)).begin();
    const auto server = std::make_shared<BeastServer>(loop, endpoint, std::move(handler));
    loop.Spawn(server->Accept(server));
    return server;
  } catch (const boost::system::system_error& error) {
    return absl::UnavailableError(
        StrCat("cannot listen on ", host, ":", port, ": ", error.code().message()));
  }
}

}  // namespace pagewarden::io
