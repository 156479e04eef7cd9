// Runs real programs from a test. What cannot be done at all throws, which fails the test.

#ifndef MHICS_TESTS_SUPPORT_PROCESS_H_
#define MHICS_TESTS_SUPPORT_PROCESS_H_

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mhics/tests/support/temp_dir.h"

namespace mhics::test {

struct Outcome {
  int exit_code = 0;  // 128 plus the signal, if one ended the process.
  std::string out;
  std::string err;
};

// A child process. Its output goes to files, so it never blocks on a test that is not reading. It
// is killed on destruction, or if the thread that made it dies. One thread at a time may call it.
class Process {
 public:
  // `command` starts with the program's path.
  explicit Process(const std::vector<std::string>& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // To its standard input. What a process that has ended did not read is dropped.
  void Write(std::string_view text) const;
  void CloseInput();

  // Waits for the next line of its standard output. Unset if it ends without one.
  std::optional<std::string> ReadLine();

  // All that it has written so far.
  std::string out() const;
  std::string err() const;

  pid_t pid() const { return pid_; }
  bool Running();
  void Signal(int signal);

  // Closes its input and waits for it to end.
  Outcome Wait();

 private:
  TempDir files_;
  pid_t pid_ = 0;
  int input_ = -1;
  size_t read_ = 0;
  std::optional<int> exit_code_;
};

// The built mhics program, followed by `arguments`.
std::vector<std::string> MhicsCommand(const std::vector<std::string>& arguments);

// Runs the mhics program to its end.
Outcome RunMhics(const std::vector<std::string>& arguments, std::string_view input = "");

}  // namespace mhics::test

#endif  // MHICS_TESTS_SUPPORT_PROCESS_H_
