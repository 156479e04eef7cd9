#ifndef MHICS_TESTS_SUPPORT_TEST_SERVER_H_
#define MHICS_TESTS_SUPPORT_TEST_SERVER_H_

#include <memory>
#include <string>
#include <vector>

#include "mhics/tests/support/process.h"
#include "mhics/tests/support/temp_dir.h"

namespace mhics::test {

// A real `mhics serve` process on free loopback ports, with a data folder of its own that lasts
// across restarts. It is ready when the constructor or Start returns; both throw if it fails to
// start. One thread at a time may call it.
class TestServer {
 public:
  // `archetypes` is a file or a folder. `flags` are added to the command line.
  explicit TestServer(std::string archetypes, std::vector<std::string> flags = {});

  // Starts again after Stop or Kill, at the same address().
  void Start();
  // By SIGTERM, waiting for the end.
  Outcome Stop();
  // By SIGKILL, waiting for the end.
  void Kill();
  // Stop and Start. Throws unless it stopped cleanly.
  void Restart();

  // For the next start.
  void set_flags(std::vector<std::string> flags) { flags_ = std::move(flags); }
  // Entries of the form NAME=VALUE, added to the test's own.
  void set_environment(std::vector<std::string> entries) { environment_ = std::move(entries); }
  // Makes it pick a free port again, as another program may take a dead server's.
  void ForgetAddress() { address_ = "127.0.0.1:0"; }
  // What the next start would give to the mhics program.
  std::vector<std::string> Arguments() const;

  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }
  std::string data() const { return folder_.Path("data"); }
  double CpuSeconds() const;  // Of all its threads so far.
  Process& process() { return *process_; }

 private:
  TempDir folder_;
  std::string archetypes_;
  std::vector<std::string> flags_;
  std::vector<std::string> environment_;
  std::string address_ = "127.0.0.1:0";
  std::string metrics_address_;
  std::unique_ptr<Process> process_;
};

}  // namespace mhics::test

#endif  // MHICS_TESTS_SUPPORT_TEST_SERVER_H_
