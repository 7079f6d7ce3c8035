#include "service/store/topology.h"

#include <algorithm>
#include <boost/crc.hpp>

#include "absl/strings/numbers.h"
#include "service/base/status.h"

namespace pagewarden::store {
namespace {

constexpr int kSlots = 16384;
constexpr absl::Duration kFirstBackoff = absl::Milliseconds(50);
constexpr absl::Duration kMaxBackoff = absl::Seconds(1);
// A deposed primary can take writes for a while and then lose them, so we do not wait for it to
// fail before asking again.
constexpr absl::Duration kSurveyInterval = absl::Seconds(1);

Result<Reply> Ask(Connection& connection, const Command& command) {
  CO_ASSIGN_OR_RETURN(Reply reply, co_await connection.Call(command, false));
  if (reply.is_error()) co_return absl::UnavailableError(Printable(reply.text));
  co_return reply;
}

}  // namespace

Topology::Topology(io::Loop& loop, RedisOptions options)
    : loop_(loop), options_(std::move(options)) {
  if (options_.mode == RedisOptions::Mode::kSingle) primaries_[kSlots] = options_.addresses.at(0);
}

Result<Topology::Link> Topology::For(const std::string& key) {
  const auto is_stale = [this] { return absl::Now() - surveyed_ > kSurveyInterval; };
  // While one call asks, the others go on with what is known.
  if (options_.mode != RedisOptions::Mode::kSingle && is_stale() &&
      (!survey_under_way_ || primaries_.empty())) {
    const auto guard = co_await surveying_.Lock();
    if (is_stale()) {
      survey_under_way_ = true;
      survey_status_ = co_await Survey();
      survey_under_way_ = false;
      surveyed_ = absl::Now();
    }
  }
  const auto primary = primaries_.lower_bound(HashSlot(key));
  if (primary == primaries_.end()) {
    co_return survey_status_.ok() ? absl::UnavailableError("no node serves the key")
                                  : survey_status_;
  }
  auto link = co_await At(Address(primary->second));
  if (!link.ok()) Doubt();
  co_return link;
}

Result<Topology::Link> Topology::At(const Address& address) { return Connect(address, false); }

void Topology::Close() {
  closed_ = true;
  for (auto& [address, server] : servers_) {
    if (server.link) server.link->Close();
  }
}

Result<Topology::Link> Topology::Connect(const Address& address, bool sentinel) {
  Server& server = servers_[address.Text()];
  if (server.link && server.link->is_open()) co_return server.link;
  const auto guard = co_await server.connecting.Lock();
  if (server.link && server.link->is_open()) co_return server.link;
  if (closed_) co_return absl::UnavailableError("the service is stopping");
  if (absl::Now() < server.retry_at) co_return server.failure;

  auto link = co_await Connection::Open(loop_, address, options_,
                                        sentinel ? options_.sentinel_login : options_.login);
  absl::Status status = link.status();
  if (status.ok() && !sentinel) status = co_await Greet(**link);
  if (link.ok() && (!status.ok() || closed_)) (*link)->Close();
  if (status.ok()) {
    server.backoff = absl::ZeroDuration();
    co_return server.link = *link;
  }
  server.backoff = std::clamp(2 * server.backoff, kFirstBackoff, kMaxBackoff);
  server.retry_at = absl::Now() + server.backoff;
  co_return server.failure = absl::UnavailableError(StrCat(address.Text(), ": ", status.message()));
}

Task<absl::Status> Topology::Greet(Connection& connection) {
  if (options_.database != 0) {
    CO_RETURN_IF_ERROR((co_await Ask(connection, {"SELECT", StrCat(options_.database)})).status());
  }
  if (options_.mode != RedisOptions::Mode::kSentinel) co_return absl::OkStatus();
  CO_ASSIGN_OR_RETURN(const Reply role, co_await Ask(connection, {"ROLE"}));
  if (!role.items.empty() && role.items[0].text == "master") co_return absl::OkStatus();
  co_return absl::UnavailableError("it is not the primary");
}

Task<absl::Status> Topology::Survey() {
  const bool cluster = options_.mode == RedisOptions::Mode::kCluster;
  std::vector<Address>& known = options_.addresses;
  absl::Status status;
  for (size_t i = 0; i < known.size(); ++i) {
    const Address address = known[i];
    status = co_await (cluster ? AskClusterNode(address) : AskSentinel(address));
    if (!status.ok()) continue;
    std::swap(known[0], known[i]);  // Start with the one that answered next time.
    break;
  }
  co_return status;
}

Task<absl::Status> Topology::AskSentinel(const Address& sentinel) {
  CO_ASSIGN_OR_RETURN(const Link link, co_await Connect(sentinel, true));
  CO_ASSIGN_OR_RETURN(const Reply reply, co_await Ask(*link, {"SENTINEL", "get-master-addr-by-name",
                                                              options_.primary_name}));
  Address primary;
  if (reply.items.size() != 2 || !absl::SimpleAtoi(reply.items[1].text, &primary.port)) {
    co_return absl::UnavailableError("Sentinel knows no primary named " +
                                     Quoted(options_.primary_name));
  }
  primary.host = reply.items[0].text;
  const Address earlier = std::exchange(primaries_[kSlots], primary);
  if (const Link deposed = servers_[earlier.Text()].link; deposed && earlier != primary)
    deposed->Close();
  co_return absl::OkStatus();
}

Task<absl::Status> Topology::AskClusterNode(const Address& node) {
  CO_ASSIGN_OR_RETURN(const Link link, co_await Connect(node, false));
  CO_ASSIGN_OR_RETURN(const Reply ranges, co_await Ask(*link, {"CLUSTER", "SLOTS"}));
  if (ranges.items.empty()) co_return absl::UnavailableError("the cluster has no slots assigned");
  primaries_.clear();
  for (const Reply& range : ranges.items) {
    const Reply& owner = range.items.at(2);
    Address primary{owner.items.at(0).text, static_cast<int>(owner.items.at(1).integer)};
    if (primary.host.empty()) primary.host = node.host;
    if (std::ranges::count(options_.addresses, primary) == 0) options_.addresses.push_back(primary);
    primaries_[static_cast<int>(range.items[1].integer)] = std::move(primary);
  }
  co_return absl::OkStatus();
}

int HashSlot(string_view key) {
  const size_t open = key.find('{');
  const size_t close = key.find('}', open);
  if (close != string_view::npos && close > open + 1) key = key.substr(open + 1, close - open - 1);
  boost::crc_xmodem_t crc;
  crc.process_bytes(key.data(), key.size());
  return crc.checksum() % kSlots;
}

}  // namespace pagewarden::store
