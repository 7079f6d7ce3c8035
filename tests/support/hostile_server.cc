#include "tests/support/hostile_server.h"

#include <netinet/in.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "absl/strings/str_split.h"
#include "tests/support/values.h"

namespace pagewarden {
namespace {

constexpr size_t kRunaway = 3000;

}  // namespace

class HostileServer::Stream {
 public:
  Stream(int socket, SSL_CTX* tls)
      : socket_(socket), tls_(tls != nullptr ? SSL_new(tls) : nullptr) {
    if (tls_ == nullptr) return;
    SSL_set_fd(tls_, socket);
    SSL_accept(tls_);
  }
  Stream(const Stream&) = delete;
  ~Stream() {
    SSL_free(tls_);
    shutdown(socket_, SHUT_RDWR);
  }

  std::optional<http::Request> ReadRequest() {
    while (!absl::StrContains(buffer_, "\r\n\r\n")) {
      if (!Fill()) return std::nullopt;
    }
    const std::vector<std::string> lines =
        absl::StrSplit(Take(buffer_.find("\r\n\r\n") + 4), "\r\n", absl::SkipEmpty());
    const std::vector<std::string> words = absl::StrSplit(lines[0], ' ');
    const std::pair<std::string, std::string> target =
        absl::StrSplit(words.at(1), absl::MaxSplits('?', 1));
    http::Request request{.method = words[0],
                          .url = {.path = target.first, .query = target.second}};
    for (size_t i = 1; i < lines.size(); ++i) {
      const std::pair<std::string, std::string> field =
          absl::StrSplit(lines[i], absl::MaxSplits(": ", 1));
      request.headers.Add(field.first, field.second);
    }
    const size_t length = std::stoul(request.headers.Get("Content-Length").value_or("0"));
    while (buffer_.size() < length) {
      if (!Fill()) return std::nullopt;
    }
    request.body = Take(length);
    return request;
  }

  void Write(const std::string& bytes) {
    if (tls_ != nullptr) {
      SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size()));
    } else {
      send(socket_, bytes.data(), bytes.size(), 0);
    }
  }

  bool Fill() {
    std::array<char, 4096> block;
    const ssize_t size = tls_ != nullptr ? SSL_read(tls_, block.data(), block.size())
                                         : recv(socket_, block.data(), block.size(), 0);
    if (size > 0) buffer_.append(block.data(), size);
    return size > 0;
  }

 private:
  std::string Take(size_t size) {
    return std::exchange(buffer_, buffer_.substr(size)).substr(0, size);
  }

  int socket_;
  SSL* tls_;
  std::string buffer_;
};

HostileServer::HostileServer(Handler handler, const std::string& cert_file,
                             const std::string& key_file)
    : handler_(std::move(handler)) {
  std::signal(SIGPIPE, SIG_IGN);
  if (!cert_file.empty()) {
    tls_ = SSL_CTX_new(TLS_server_method());
    SSL_CTX_use_certificate_chain_file(tls_, cert_file.c_str());
    SSL_CTX_use_PrivateKey_file(tls_, key_file.c_str(), SSL_FILETYPE_PEM);
  }
  listener_ = ListenOnLoopback(port_);
  acceptor_ = std::thread(&HostileServer::Accept, this);
}

HostileServer::~HostileServer() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
  for (std::thread& thread : threads_) thread.join();
  for (const int socket : sockets_) close(socket);
  close(listener_);
  SSL_CTX_free(tls_);
}

std::string HostileServer::origin() const {
  return StrCat(tls_ != nullptr ? "https" : "http", "://127.0.0.1:", port_);
}

std::vector<http::Request> HostileServer::log() const {
  const std::lock_guard lock(mutex_);
  return log_;
}

int HostileServer::connections() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(sockets_.size());
}

void HostileServer::Accept() {
  for (int socket = 0; (socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const std::lock_guard lock(mutex_);
    sockets_.push_back(socket);
    threads_.emplace_back(&HostileServer::Converse, this, socket);
  }
}

void HostileServer::Converse(int socket) {
  using enum Answer::Trick;
  Stream stream(socket, tls_);
  while (const auto request = stream.ReadRequest()) {
    Answer answer{.status = 400};
    {
      const std::lock_guard lock(mutex_);
      log_.push_back(*request);
      if (log_.size() < kRunaway) answer = handler_(*request, static_cast<int>(log_.size()));
    }
    if (answer.trick == kHangUp) return;
    if (answer.trick == kRaw) return stream.Write(answer.body);
    std::string head =
        StrCat("HTTP/1.1 ", answer.status, " X\r\nContent-Length: ", answer.body.size(), "\r\n");
    for (const auto& [name, value] : answer.headers) StrAppend(&head, name, ": ", value, "\r\n");
    stream.Write(head + "\r\n" +
                 answer.body.substr(0, answer.body.size() / (answer.trick == kNone ? 1 : 2)));
    if (answer.trick == kStall) stream.Fill();
    if (answer.trick != kNone) return;
  }
}

std::string ParamOf(const http::Request& request, const std::string& name) {
  for (const auto& [key, value] : request.url.Params()) {
    if (key == name) return value;
  }
  return "";
}

Answer CursorPage(const http::Request& request, int count) {
  const std::string cursor = ParamOf(request, "cursor");
  const int after = cursor.empty() ? 0 : std::stoi(cursor.substr(cursor.find('-') + 1));
  const int last = std::min(after + 10, count);
  return {PageJson(after + 1, last,
                   last < count ? StrCat(R"("next":"opaque-)", last, "\"") : R"("next":null)")};
}

int ListenOnLoopback(int& port) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener, generic, size) != 0 || listen(listener, 128) != 0 ||
      getsockname(listener, generic, &size) != 0) {
    throw std::runtime_error("cannot listen on loopback");
  }
  port = ntohs(address.sin_port);
  return listener;
}

}  // namespace pagewarden
