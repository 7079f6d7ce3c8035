#include "service/io/http_server.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <set>

#include "absl/strings/str_split.h"

namespace pagewarden::io {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using asio::use_awaitable;
using asio::ip::tcp;
using Parser = wire::request_parser<wire::string_body>;

constexpr size_t kMaxBodyBytes = 4'000'000;
constexpr uint32_t kMaxHeaderBytes = 64'000;
constexpr std::chrono::seconds kPatience{60};
// Anyone can take these up, so whoever has been slowest makes way for a newcomer.
constexpr size_t kMaxConnections = 4096;
constexpr size_t kMaxUnfinishedBytes = 32'000'000;  // Of all requests that are still coming in.

// Every operation throws once the peer has left, or has stalled for kPatience.
class Conversation : public std::enable_shared_from_this<Conversation> {
 public:
  explicit Conversation(Loop& loop) : socket(loop.context()), patience_(loop.context()) {}

  Task<> Handshake(asio::ssl::context& context) {
    Hurry();
    co_await tls_.emplace(socket, context)
        .async_handshake(asio::ssl::stream_base::server, use_awaitable);
    X509* certificate = SSL_get0_peer_certificate(tls_->native_handle());
    if (certificate == nullptr) co_return;
    const std::unique_ptr<BIO, decltype(&BIO_free)> pem(BIO_new(BIO_s_mem()), BIO_free);
    PEM_write_bio_X509(pem.get(), certificate);
    char* text = nullptr;
    const long size = BIO_get_mem_data(pem.get(), &text);
    client_certificate.assign(text, size);
  }

  // Returns what is wrong with the request, if anything.
  Task<boost::system::error_code> Read(Parser& parser,
                                       const std::function<void(size_t)>& on_bytes) {
    Hurry();
    silent_since = absl::Now();
    std::array<char, 16384> block;
    for (bool continued = false; !parser.is_done();) {
      boost::system::error_code error = wire::error::need_more;
      if (!inbox_.empty()) inbox_.erase(0, parser.put(asio::buffer(inbox_), error));
      if (error && error != wire::error::need_more) co_return error;
      if (!error) continue;
      // Beast limits neither a chunk's extensions nor the trailers.
      if (inbox_.size() > kMaxHeaderBytes) co_return wire::error::header_limit;
      if (parser.is_header_done() && parser.get().count("Expect") > 0 &&
          !std::exchange(continued, true)) {
        co_await Write("HTTP/1.1 100 Continue\r\n\r\n");
        Hurry();
      }
      const size_t size =
          co_await (tls_ ? tls_->async_read_some(asio::buffer(block), use_awaitable)
                         : socket.async_read_some(asio::buffer(block), use_awaitable));
      inbox_.append(block.data(), size);
      silent_since = absl::Now();
      on_bytes(size);
    }
    patience_.cancel();
    co_return boost::system::error_code();
  }

  Task<> Write(std::string bytes) {
    Hurry();
    writing_ = true;
    co_await (tls_ ? asio::async_write(*tls_, asio::buffer(bytes), use_awaitable)
                   : asio::async_write(socket, asio::buffer(bytes), use_awaitable));
    writing_ = false;
    patience_.cancel();
  }

  // A client that waits for its answer sends nothing, so anything from it now is most likely its
  // farewell. One that pipelines has sent its next request already.
  void WatchForHangup(const std::shared_ptr<std::atomic<bool>>& hangup) {
    hangup_ = hangup;
    socket.async_wait(tcp::socket::wait_read, [hangup](boost::system::error_code cancelled) {
      if (!cancelled) *hangup = true;
    });
  }

  void Close() {
    boost::system::error_code ignored;
    std::ignore = socket.close(ignored);
    patience_.cancel();
    if (hangup_) *hangup_ = true;
  }

  // The least goes first: those that we wait for, and then the longest call.
  auto WorthKeeping() const { return std::pair(answering && !writing_, silent_since); }

  tcp::socket socket;
  std::string client_certificate;
  bool answering = false;
  absl::Time silent_since = absl::Now();
  size_t unfinished_bytes = 0;

 private:
  void Hurry() {
    patience_.expires_after(kPatience);
    patience_.async_wait([self = shared_from_this()](boost::system::error_code cancelled) {
      if (!cancelled) self->Close();
    });
  }

  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer patience_;
  std::string inbox_;
  bool writing_ = false;
  std::shared_ptr<std::atomic<bool>> hangup_;
};

http::Request FromWire(wire::request<wire::string_body> message) {
  http::Request request{.method = std::string(message.method_string()),
                        .body = std::move(message.body())};
  const std::string target(message.target());
  std::tie(request.url.path, request.url.query) =
      std::pair<std::string, std::string>(absl::StrSplit(target, absl::MaxSplits('?', 1)));
  for (const auto& field : message)
    request.headers.Add(std::string(field.name_string()), std::string(field.value()));
  return request;
}

std::string HeadOf(const Answer& answer, bool keep_alive) {
  const http::Response& response = answer.response;
  std::string head =
      StrCat("HTTP/1.1 ", response.status, " ",
             std::string(wire::obsolete_reason(wire::int_to_status(response.status))), "\r\n");
  for (const auto& [name, value] : response.headers) StrAppend(&head, name, ": ", value, "\r\n");
  if (!keep_alive) head += "Connection: close\r\n";
  return head +
         (answer.more ? "Transfer-Encoding: chunked"
                      : StrCat("Content-Length: ", response.body.size())) +
         "\r\n\r\n";
}

std::string ChunkOf(const std::string& bytes) {
  return StrCat(absl::Hex(bytes.size()), "\r\n", bytes, "\r\n");
}

class BeastServer : public HttpServer {
 public:
  BeastServer(Loop& loop, Options options, Handler handler)
      : loop_(loop),
        options_(std::move(options)),
        acceptor_(
            loop.context(),
            *tcp::resolver(loop.context()).resolve(options_.host, StrCat(options_.port)).begin()),
        port_(acceptor_.local_endpoint().port()),
        handler_(std::move(handler)) {}

  int port() const override { return port_; }

  Task<> Close() override {
    acceptor_.close();
    const absl::Time patience = absl::Now() + absl::Seconds(2);
    while (!conversations_.empty()) {
      for (const auto& conversation : conversations_) {
        if (!conversation->answering || absl::Now() > patience) conversation->Close();
      }
      if (absl::Now() > patience) break;
      co_await Sleep(absl::Milliseconds(5));
    }
  }

  Task<> Accept(std::shared_ptr<BeastServer> self) {
    while (acceptor_.is_open()) {
      try {
        auto conversation = std::make_shared<Conversation>(loop_);
        co_await acceptor_.async_accept(conversation->socket, use_awaitable);
        if (conversations_.size() >= kMaxConnections) DropSlowest(/*least_bytes=*/0);
        conversations_.insert(conversation);
        loop_.Spawn(Converse(self, std::move(conversation)));
        continue;
      } catch (const boost::system::system_error&) {
        if (!acceptor_.is_open()) break;
      }
      co_await Sleep(absl::Milliseconds(100));  // Most likely out of descriptors.
    }
  }

 private:
  // Reads the files at most once a second, and keeps the last pair that fitted.
  asio::ssl::context& TlsContext() {
    if (absl::Now() - tls_read_at_ < absl::Seconds(1)) return tls_.value();
    try {
      asio::ssl::context context(asio::ssl::context::tls_server);
      context.use_certificate_chain_file(options_.cert_file);
      context.use_private_key_file(options_.key_file, asio::ssl::context::pem);
      if (!options_.client_ca_file.empty()) {
        context.load_verify_file(options_.client_ca_file);
        context.set_verify_mode(asio::ssl::verify_peer);
        SSL_CTX_set_session_id_context(context.native_handle(),
                                       reinterpret_cast<const unsigned char*>("pw"), 2);
      }
      tls_ = std::move(context);
      tls_read_at_ = absl::Now();
    } catch (const boost::system::system_error&) {
      if (!tls_) throw;
    }
    return *tls_;
  }

  Task<> Converse(std::shared_ptr<BeastServer> /*self*/,
                  std::shared_ptr<Conversation> conversation) {
    try {
      conversation->socket.set_option(tcp::no_delay(true));
      if (!options_.cert_file.empty()) co_await conversation->Handshake(TlsContext());
      while (acceptor_.is_open() && co_await Exchange(*conversation))
        conversation->answering = false;
    } catch (const std::exception&) {
      conversation->answering = false;  // The peer has left, or sent what Beast cannot hold.
    }
    Drop(conversation);
  }

  void Drop(const std::shared_ptr<Conversation>& conversation) {
    unfinished_bytes_ -= std::exchange(conversation->unfinished_bytes, 0);
    conversation->Close();
    conversations_.erase(conversation);
  }

  // Of those that hold at least so much. False if there is none.
  bool DropSlowest(size_t least_bytes) {
    std::shared_ptr<Conversation> slowest;
    for (const auto& conversation : conversations_) {
      if (conversation->unfinished_bytes >= least_bytes &&
          (!slowest || conversation->WorthKeeping() < slowest->WorthKeeping()))
        slowest = conversation;
    }
    if (slowest) Drop(slowest);
    return slowest != nullptr;
  }

  void CountBytes(Conversation& conversation, size_t bytes) {
    conversation.unfinished_bytes += bytes;
    unfinished_bytes_ += bytes;
    for (bool dropped = true; dropped && unfinished_bytes_ > kMaxUnfinishedBytes;)
      dropped = DropSlowest(/*least_bytes=*/1);
  }

  // One request and its answer. Returns whether another may follow.
  Task<bool> Exchange(Conversation& conversation) {
    Parser parser;
    parser.body_limit(kMaxBodyBytes);
    parser.header_limit(kMaxHeaderBytes);
    const auto error = co_await conversation.Read(
        parser, [this, &conversation](size_t bytes) { CountBytes(conversation, bytes); });
    if (error) {
      const bool too_large = error == wire::error::body_limit || error == wire::error::header_limit;
      const Answer refusal{{too_large ? 413 : 400,
                            {{"Content-Type", "text/plain"}},
                            too_large ? "The limit is 64 KB of headers and a body of 4 MB.\n"
                                      : "This is not HTTP/1.1.\n"}};
      co_await conversation.Write(HeadOf(refusal, false) + refusal.response.body);
      co_return false;
    }
    unfinished_bytes_ -= std::exchange(conversation.unfinished_bytes, 0);
    conversation.answering = true;
    const bool keep_alive = parser.keep_alive() && parser.get().version() == 11;
    Visit visit{FromWire(parser.release()), conversation.client_certificate,
                std::make_shared<std::atomic<bool>>(false)};
    conversation.WatchForHangup(visit.hangup);
    const Answer answer = co_await handler_(visit);
    std::string().swap(visit.request.body);  // A peer that does not read must not pin it.
    const std::string body = visit.request.method == "HEAD" ? "" : answer.response.body;
    co_await conversation.Write(HeadOf(answer, keep_alive) + (answer.more ? ChunkOf(body) : body));
    for (std::string piece = body; answer.more && !piece.empty();) {
      piece = co_await answer.more();
      co_await conversation.Write(ChunkOf(piece));
    }
    conversation.socket.cancel();
    co_return keep_alive;
  }

  Loop& loop_;
  Options options_;
  tcp::acceptor acceptor_;
  int port_;
  Handler handler_;
  std::optional<asio::ssl::context> tls_;
  absl::Time tls_read_at_ = absl::InfinitePast();
  std::set<std::shared_ptr<Conversation>> conversations_;
  size_t unfinished_bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::shared_ptr<HttpServer>> HttpServer::Listen(Loop& loop, const Options& options,
                                                               Handler handler) {
  try {
    const auto server = std::make_shared<BeastServer>(loop, options, std::move(handler));
    loop.Spawn(server->Accept(server));
    return server;
  } catch (const boost::system::system_error& error) {
    return absl::UnavailableError(
        StrCat("cannot listen on ", options.host, ":", options.port, ": ", error.code().message()));
  }
}

}  // namespace pagewarden::io
