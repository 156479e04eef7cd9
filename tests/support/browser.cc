#include "mhics/tests/support/browser.h"

#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "mhics/tests/support/eventually.h"

namespace mhics::test {
namespace {

using nlohmann::json;

// Chromium reads its orders from descriptor 3, and answers on 4.
std::vector<std::string> PipedChromium(const std::string& profile_folder) {
  std::vector<std::string> command = ChromiumCommand(profile_folder);
  command.insert(command.begin(), {"/bin/sh", "-c", R"(exec "$@" 3<&0 4>&1 >&2)", "sh"});
  command.insert(command.end(), {"--remote-debugging-pipe", "--window-size=1366,900"});
  return command;
}

std::string Literal(const std::string& text) { return json(text).dump(); }

}  // namespace

std::vector<std::string> ChromiumCommand(const std::string& profile_folder) {
  const char* browser = std::getenv("MHICS_BROWSER");  // NOLINT(concurrency-mt-unsafe)
  std::vector<std::string> command = {"/usr/bin/env",
                                      browser == nullptr ? "chromium" : browser,
                                      "--headless",
                                      "--disable-gpu",
                                      "--disable-quic",
                                      "--no-first-run",
                                      "--disable-background-networking",
                                      "--disable-component-update",
                                      "--disable-sync",
                                      "--user-data-dir=" + profile_folder};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  return command;
}

Browser::Browser() : process_(PipedChromium(profile_.Path("profile"))) {
  const json tab = Call("Target.createTarget", {{"url", "about:blank"}});
  session_ = Call("Target.attachToTarget", {{"targetId", tab.at("targetId")}, {"flatten", true}})
                 .at("sessionId");
  for (const char* method : {"Runtime.enable", "Log.enable", "Network.enable"}) {
    Call(method, json::object());
  }
}

// It quits when its pipe closes, and takes its helper processes with it.
Browser::~Browser() {
  process_.CloseInput();
  Eventually([this] { return !process_.Running(); });
}

void Browser::Open(const std::string& url) { Call("Page.navigate", {{"url", url}}); }

json Browser::Evaluate(const std::string& expression) {
  const json answer =
      Call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}});
  if (answer.contains("exceptionDetails")) {
    throw std::runtime_error(expression + " failed: " + answer.dump());
  }
  return answer.value("/result/value"_json_pointer, json());
}

void Browser::Await(const std::string& expression) {
  if (Eventually([&] { return Evaluate(expression) == true || !faults_.empty(); }) &&
      faults_.empty())
    return;
  throw std::runtime_error("not " + expression + " with faults " + json(faults_).dump() + " in " +
                           Evaluate("document.body.innerText").dump());
}

void Browser::AwaitText(const std::string& text) {
  Await("document.body?.innerText.includes(" + Literal(text) + ")");
}

std::vector<std::string> Browser::Texts(const std::string& selector) {
  return Evaluate("[...document.querySelectorAll(" + Literal(selector) +
                  ")].map((one) => one.textContent)");
}

void Browser::Type(const std::string& selector, const std::string& text) {
  Evaluate("{const field = document.querySelector(" + Literal(selector) +
           "); field.focus(); field.select();}");
  Call("Input.insertText", {{"text", text}});
}

void Browser::Press(const std::string& text) {
  Evaluate("[...document.querySelectorAll('button, a')].find((one) => one.textContent === " +
           Literal(text) + ").focus()");
  PressEnter();
}

void Browser::PressEnter() {
  Call("Input.dispatchKeyEvent",
       {{"type", "keyDown"}, {"key", "Enter"}, {"text", "\r"}, {"windowsVirtualKeyCode", 13}});
}

json Browser::Call(const std::string& method, const json& parameters) {
  json order = {{"id", ++calls_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) order["sessionId"] = session_;
  process_.Write(order.dump() + '\0');
  json answer;
  Eventually([&] {
    const std::string out = process_.out();
    for (size_t end = 0; (end = out.find('\0', read_)) != std::string::npos; read_ = end + 1) {
      const json message = json::parse(out.substr(read_, end - read_));
      if (message.value("id", 0) == calls_) answer = message;
      Note(message);
    }
    return !answer.is_null() || !process_.Running();
  });
  if (answer.contains("result")) return answer["result"];
  // A page that is being left gives no value.
  if (answer.contains("error") && method == "Runtime.evaluate") return json::object();
  throw std::runtime_error(method + " failed: " + answer.dump() + process_.err());
}

void Browser::Note(const json& event) {
  const std::string method = event.value("method", "");
  if (method == "Network.requestWillBeSent") {
    requests_.push_back(event.at("/params/request/url"_json_pointer));
  } else if (method == "Runtime.exceptionThrown" ||
             (method == "Log.entryAdded" &&
              event.at("/params/entry/source"_json_pointer) != "network" &&
              event.at("/params/entry/level"_json_pointer) == "error")) {
    faults_.push_back(event.dump());
  }
}

}  // namespace mhics::test
