#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "absl/time/clock.h"
#include "service/io/system.h"

namespace pagewarden {

Folder::Folder() : path_(std::filesystem::temp_directory_path() / ("pw-test-" + io::RandomHex(5))) {
  std::filesystem::create_directory(path_);
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Folder::Write(const std::string& name, const std::string& text) const {
  std::string path = path_ + "/" + name;
  std::ofstream(path + ".new", std::ios::binary) << text;
  std::filesystem::rename(path + ".new", path);
  return path;
}

std::string Folder::Read(const std::string& name) const {
  return io::ReadFile(path_ + "/" + name, 100'000'000).value_or("");
}

Process::Process(const std::vector<std::string>& command) {
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, (folder_.path() + "/out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&files, 2, (folder_.path() + "/err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawnp(&pid_, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() { Stop(SIGTERM); }

int Process::Wait() {
  while (running()) absl::SleepFor(absl::Milliseconds(2));
  return code_;
}

int Process::Stop(int signal) {
  if (running()) kill(pid_, signal);
  return Wait();
}

bool Process::running() {
  int status = 0;
  if (code_ < 0 && waitpid(pid_, &status, WNOHANG) == pid_) {
    code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return code_ < 0;
}

Finished RunCommand(const std::vector<std::string>& command) {
  Process process(command);
  return {process.Wait(), process.out(), process.err()};
}

Finished RunPagewarden(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), PAGEWARDEN_BINARY);
  return RunCommand(arguments);
}

void Await(const std::string& what, const std::function<bool()>& condition) {
  const absl::Time patience = absl::Now() + absl::Minutes(2);
  while (!condition()) {
    if (absl::Now() > patience) throw std::runtime_error("gave up waiting for " + what);
    absl::SleepFor(absl::Milliseconds(5));
  }
}

}  // namespace pagewarden
