#include <array>
#include <cstdio>
#include <string>
#include <string_view>

#include "mhics/capi/mhics.h"
#include "mhics/client/capi/objects.h"

namespace mhics::capi {
namespace {

thread_local std::string last_error_text;
thread_local const char* last_error = "";

}  // namespace

mhics_code Fail(mhics_code code, std::string_view message) noexcept {
  try {
    last_error = last_error_text.assign(message).c_str();
  } catch (...) {
    last_error = kOutOfMemory;
  }
  return code;
}

mhics_code FailForNull(const char* function, const char* argument) noexcept {
  std::array<char, 128> message{};
  std::snprintf(message.data(), message.size(), "%s: %s is NULL", function, argument);
  return Fail(MHICS_INVALID_ARGUMENT, message.data());
}

}  // namespace mhics::capi

const char* mhics_last_error() { return mhics::capi::last_error; }
