#include "mhics/tests/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

int Checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

int OpenOutput(const std::string& path) {
  return Checked(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), "open");
}

}  // namespace

Process::Process(const std::vector<std::string>& command) {
  Checked(access(command.front().c_str(), X_OK), command.front().c_str());
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  std::array<int, 2> pipe{};
  Checked(pipe2(pipe.data(), O_CLOEXEC), "pipe2");
  const std::array<int, 3> streams = {pipe[0], OpenOutput(files_.Path("out")),
                                      OpenOutput(files_.Path("err"))};
  std::signal(SIGPIPE, SIG_IGN);

  pid_ = Checked(fork(), "fork");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGPIPE, SIG_DFL);
    for (int fd = 0; fd < 3; ++fd) dup2(streams[fd], fd);
    execv(argv.front(), argv.data());
    _exit(127);
  }
  for (const int fd : streams) close(fd);
  input_ = pipe[1];
}

Process::~Process() {
  CloseInput();
  if (exit_code_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Write(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = write(input_, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) text.remove_prefix(written);
  }
}

void Process::CloseInput() {
  if (input_ >= 0) close(std::exchange(input_, -1));
}

std::optional<std::string> Process::ReadLine() {
  std::optional<std::string> line;
  const bool settled = Eventually([&] {
    const bool running = Running();  // Asked first, so that its last words are not missed.
    const std::string text = out();
    const size_t end = text.find('\n', read_);
    if (end == std::string::npos) return !running;
    line = text.substr(read_, end - read_);
    read_ = end + 1;
    return true;
  });
  if (!settled) throw std::runtime_error("the process wrote no line; it logged: " + err());
  return line;
}

std::string Process::out() const { return ReadFile(files_.Path("out")); }

std::string Process::err() const { return ReadFile(files_.Path("err")); }

bool Process::Running() {
  int status = 0;
  if (!exit_code_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !exit_code_;
}

void Process::Signal(int signal) {
  if (Running()) kill(pid_, signal);
}

Outcome Process::Wait() {
  CloseInput();
  if (!Eventually([this] { return !Running(); }) || !exit_code_) {
    throw std::runtime_error("the process did not end; it logged: " + err());
  }
  return {*exit_code_, out(), err()};
}

std::vector<std::string> MhicsCommand(const std::vector<std::string>& arguments) {
  // Test programs are built at build/tests/FOLDER/NAME, and the program at build/mhics.
  const std::filesystem::path test = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<std::string> command = {test.parent_path().parent_path().parent_path() / "mhics"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

Outcome RunMhics(const std::vector<std::string>& arguments, std::string_view input) {
  Process process(MhicsCommand(arguments));
  process.Write(input);
  return process.Wait();
}

}  // namespace mhics::test
