#include "mhics/tests/support/test_server.h"

#include <csignal>
#include <ctime>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

// The word after `marker` in a finished line of `log`; empty if there is none.
std::string WordAfter(const std::string& log, const std::string& marker) {
  const size_t at = log.find(marker);
  std::string word;
  if (at != std::string::npos && log.find('\n', at) != std::string::npos) {
    std::istringstream(log.substr(at + marker.size())) >> word;
  }
  return word;
}

}  // namespace

TestServer::TestServer(std::string archetypes, std::vector<std::string> flags)
    : archetypes_(std::move(archetypes)), flags_(std::move(flags)) {
  Start();
}

std::vector<std::string> TestServer::Arguments() const {
  std::vector<std::string> arguments = {"serve",        "--data",    data(),
                                        "--archetypes", archetypes_, "--listen",
                                        address_,       "--metrics", "127.0.0.1:0"};
  arguments.insert(arguments.end(), flags_.begin(), flags_.end());
  return arguments;
}

void TestServer::Start() {
  std::vector<std::string> command = MhicsCommand(Arguments());
  command.insert(command.begin(), environment_.begin(), environment_.end());
  if (!environment_.empty()) command.insert(command.begin(), "/usr/bin/env");
  process_ = std::make_unique<Process>(command);
  Eventually([this] {
    metrics_address_ = WordAfter(process_->err(), "with metrics on");
    return !metrics_address_.empty() || !process_->Running();
  });
  if (metrics_address_.empty()) {
    throw std::runtime_error("the server did not start: " + process_->err());
  }
  address_ = WordAfter(process_->err(), "serving on");
}

Outcome TestServer::Stop() {
  process_->Signal(SIGTERM);
  return process_->Wait();
}

void TestServer::Kill() {
  process_->Signal(SIGKILL);
  process_->Wait();
}

void TestServer::Restart() {
  const Outcome stopped = Stop();
  if (stopped.exit_code != 0) throw std::runtime_error("the server failed to stop: " + stopped.err);
  Start();
}

double TestServer::CpuSeconds() const {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(process_->pid(), &clock) != 0 || clock_gettime(clock, &used) != 0) {
    throw std::runtime_error("the server has ended: " + process_->err());
  }
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

}  // namespace mhics::test
