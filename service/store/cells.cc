#include "service/store/cells.h"

namespace pagewarden::store {

Result<std::vector<std::string>> ReadCells(Redis& redis, const std::vector<std::string>& keys) {
  std::vector<std::string> values;
  if (keys.empty()) co_return values;
  Command command = {"MGET"};
  command.insert(command.end(), keys.begin(), keys.end());
  CO_ASSIGN_OR_RETURN(Reply reply, co_await redis.Run(command));
  for (Reply& item : reply.items) values.push_back(std::move(item.text));
  co_return values;
}

Result<bool> SwapCells(Redis& redis, const std::vector<Change>& changes) {
  if (changes.empty()) co_return true;
  std::vector<std::string> keys;
  std::vector<std::string> args;
  for (const Change& change : changes) {
    keys.push_back(change.key);
    args.insert(args.end(), {change.from, change.to, Millis(change.lifetime)});
  }
  CO_ASSIGN_OR_RETURN(const Reply reply,
                      co_await redis.Eval("swap", keys, std::move(args), Durability::kReplicated));
  co_return reply.integer == 1;
}

}  // namespace pagewarden::store
