#ifndef MHICS_TOOLS_CLI_COMMON_PROGRESS_H_
#define MHICS_TOOLS_CLI_COMMON_PROGRESS_H_

#include <chrono>

namespace mhics::cli {

// Shows on standard error how far a long job is: a bar on a terminal, and otherwise a line now and
// then. For one thread.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();  // Wipes the bar.

  void Show(double share_done);
  // Clears the bar until the next Show, so that something else can be printed.
  void Wipe() const;

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_line_ = start_;
};

}  // namespace mhics::cli

#endif  // MHICS_TOOLS_CLI_COMMON_PROGRESS_H_
