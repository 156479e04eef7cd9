#ifndef MHICS_TESTS_SUPPORT_CERTIFICATES_H_
#define MHICS_TESTS_SUPPORT_CERTIFICATES_H_

#include <string>
#include <vector>

#include "mhics/tests/support/temp_dir.h"

namespace mhics::test {

// Runs the openssl program. Throws if it fails.
void RunOpenssl(std::vector<std::string> arguments);

// A new certificate authority, whose files last as long as it does.
class Authority {
 public:
  struct Issued {
    std::string certificate;
    std::string key;
  };

  Authority();

  std::string certificate() const { return folder_.Path("ca.pem"); }

  // For CN=`name`, good for the host `name` and for 127.0.0.1. With `days` below 0 it has expired.
  Issued Issue(const std::string& name, int days = 1) const;

 private:
  TempDir folder_;
};

}  // namespace mhics::test

#endif  // MHICS_TESTS_SUPPORT_CERTIFICATES_H_
