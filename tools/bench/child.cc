#include "mhics/tools/bench/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <system_error>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace mhics::bench {
namespace {

constexpr std::chrono::minutes kLongestStart(2);
constexpr std::chrono::milliseconds kStartPoll(5);

absl::Status CannotStart(absl::string_view why) {
  return absl::UnavailableError(absl::StrCat("cannot start a service to measure: ", why));
}

// Leaves it to be waited for, so that its id stays its own.
bool HasEnded(pid_t pid) {
  siginfo_t ended{};
  return waitid(P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

double ProcNumber(pid_t pid, const char* file, const char* key) {
  const std::string text = FileText(absl::StrCat("/proc/", pid, "/", file));
  return std::strtod(WordAfter(text, key).c_str(), nullptr);
}

}  // namespace

absl::StatusOr<std::unique_ptr<ChildService>> ChildService::Start(
    std::vector<std::string> arguments, const std::string& log_file) {
  std::error_code error;
  arguments.insert(arguments.begin(), std::filesystem::read_symlink("/proc/self/exe", error));
  if (error) return CannotStart(error.message());
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& word : arguments) argv.push_back(word.data());
  argv.push_back(nullptr);

  const int log = open(log_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const pid_t parent = getpid();
  const pid_t pid = log < 0 ? -1 : fork();
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    if (getppid() == parent) execv(argv.front(), argv.data());
    _exit(EXIT_FAILURE);
  }
  if (pid < 0) error.assign(errno, std::generic_category());
  if (log >= 0) close(log);
  if (error) return CannotStart(error.message());

  std::unique_ptr<ChildService> child(new ChildService(pid));
  const auto deadline = std::chrono::steady_clock::now() + kLongestStart;
  while (true) {
    const bool over = HasEnded(pid) || std::chrono::steady_clock::now() > deadline;
    const std::string said = FileText(log_file);
    if (over) return CannotStart(absl::StripAsciiWhitespace(said));
    child->address_ = WordAfter(said, "serving on");
    child->metrics_address_ = WordAfter(said, "with metrics on");
    if (!child->address_.empty()) return child;
    std::this_thread::sleep_for(kStartPoll);
  }
}

absl::StatusOr<std::unique_ptr<ChildService>> ChildService::Serve(const ScratchFolder& folder,
                                                                  std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"serve", "--data", folder.Path("data"), "--archetypes",
                               folder.Path("archetype.yaml"), "--listen", "127.0.0.1:0",
                               "--metrics", "127.0.0.1:0"});
  return Start(std::move(flags), folder.Path("server.log"));
}

ChildService::~ChildService() {
  kill(pid_, SIGKILL);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

double ChildService::CpuSeconds() const {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(pid_, &clock) == 0) clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

double ChildService::ResidentBytes() const { return 1024 * ProcNumber(pid_, "status", "VmRSS:"); }
double ChildService::PeakResidentBytes() const {
  return 1024 * ProcNumber(pid_, "status", "VmHWM:");
}
double ChildService::WrittenBytes() const { return ProcNumber(pid_, "io", "write_bytes:"); }

void ChildService::Stop() const {
  kill(pid_, SIGTERM);
  while (!HasEnded(pid_)) std::this_thread::sleep_for(kStartPoll);
}

}  // namespace mhics::bench
