// Child processes and scratch folders.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

namespace pagewarden {

class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  ~Folder();

  const std::string& path() const { return path_; }
  // Returns the file's path.
  std::string Write(const std::string& name, const std::string& text) const;
  std::string Read(const std::string& name) const;

 private:
  std::string path_;
};

// Gets SIGTERM when it is destroyed.
class Process {
 public:
  explicit Process(const std::vector<std::string>& command);
  Process(const Process&) = delete;
  ~Process();

  std::string out() const { return folder_.Read("out"); }
  std::string err() const { return folder_.Read("err"); }

  // The exit code, or 128 plus the signal.
  int Wait();
  int Stop(int signal);
  bool running();

 private:
  Folder folder_;
  pid_t pid_ = 0;
  int code_ = -1;
};

struct Finished {
  int code;
  std::string out;
  std::string err;
};

Finished RunCommand(const std::vector<std::string>& command);
Finished RunPagewarden(std::vector<std::string> arguments);

// Throws if the condition has not come true after a generous while.
void Await(const std::string& what, const std::function<bool()>& condition);

}  // namespace pagewarden
