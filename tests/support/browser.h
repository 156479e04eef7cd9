#ifndef MHICS_TESTS_SUPPORT_BROWSER_H_
#define MHICS_TESTS_SUPPORT_BROWSER_H_

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "mhics/tests/support/process.h"
#include "mhics/tests/support/temp_dir.h"

namespace mhics::test {

// A headless Chromium that keeps to itself. MHICS_BROWSER names another program than `chromium`.
std::vector<std::string> ChromiumCommand(const std::string& profile_folder);

// One tab of a real Chromium, driven through its DevTools pipe. What cannot be done throws. For one
// thread.
class Browser {
 public:
  Browser();
  ~Browser();

  // For a server whose authority was made by the test.
  void AcceptAnyCertificate() { Call("Security.setIgnoreCertificateErrors", {{"ignore", true}}); }
  void Open(const std::string& url);
  // The value of a JavaScript expression in the page.
  nlohmann::json Evaluate(const std::string& expression);
  // Waits until the expression is true. The failure shows the page's text.
  void Await(const std::string& expression);
  void AwaitText(const std::string& text);
  // The texts of the elements that a CSS selector picks.
  std::vector<std::string> Texts(const std::string& selector);
  // Replaces what a field holds, as typing does.
  void Type(const std::string& selector, const std::string& text);
  // Presses Enter on the button or link with this text.
  void Press(const std::string& text);
  void PressEnter();

  // Every address that the tab has asked for.
  const std::vector<std::string>& requests() const { return requests_; }
  // Uncaught exceptions, and whatever broke the page's security policy.
  const std::vector<std::string>& faults() const { return faults_; }

 private:
  nlohmann::json Call(const std::string& method, const nlohmann::json& parameters);
  void Note(const nlohmann::json& event);

  TempDir profile_;
  Process process_;
  std::string session_;
  int calls_ = 0;
  size_t read_ = 0;
  std::vector<std::string> requests_;
  std::vector<std::string> faults_;
};

}  // namespace mhics::test

#endif  // MHICS_TESTS_SUPPORT_BROWSER_H_
