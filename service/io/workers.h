// Threads for work that would hold up the loop. Tenants get equal shares of their time.
#pragma once

#include <functional>
#include <memory>

#include "service/io/fair_queue.h"

namespace boost::asio {
class thread_pool;
}

namespace pagewarden::io {

class Workers {
 public:
  Workers(Loop& loop, int threads);
  ~Workers();

  // Until it returns, nothing on the loop may touch what `work` does. Throws what `work` throws.
  Task<> Run(const std::string& tenant, const std::function<void()>& work);

 private:
  Loop& loop_;
  const int threads_;
  int running_ = 0;
  FairQueue queue_;
  std::unique_ptr<boost::asio::thread_pool> pool_;  // Started when it is first needed.
};

}  // namespace pagewarden::io
