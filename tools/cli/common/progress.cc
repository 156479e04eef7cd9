#include "mhics/tools/cli/common/progress.h"

#include <unistd.h>

#include <iostream>
#include <string>

#include "absl/strings/str_format.h"

namespace mhics::cli {
namespace {

constexpr int kBarWidth = 40;
constexpr std::chrono::seconds kLineInterval(10);
constexpr const char* kWipeLine = "\r\x1b[K";

}  // namespace

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() { Wipe(); }

void Progress::Wipe() const {
  if (on_terminal_) std::cerr << kWipeLine;
}

void Progress::Show(double share_done) {
  const Clock::time_point now = Clock::now();
  std::string text = absl::StrFormat("%3d%% done", static_cast<int>(100 * share_done));
  if (share_done > 0) {
    const double elapsed = std::chrono::duration<double>(now - start_).count();
    absl::StrAppendFormat(&text, ", about %.0f s left", elapsed * (1 - share_done) / share_done);
  }
  if (on_terminal_) {
    std::string bar(static_cast<size_t>(kBarWidth * share_done), '#');
    bar.resize(kBarWidth, '.');
    std::cerr << kWipeLine + ("[" + bar + "] " + text);
  } else if (now - last_line_ >= kLineInterval) {
    last_line_ = now;
    std::cerr << text + "\n";
  }
}

}  // namespace mhics::cli
