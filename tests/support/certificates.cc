#include "mhics/tests/support/certificates.h"

#include <filesystem>
#include <stdexcept>

#include "mhics/tests/support/process.h"

namespace mhics::test {

void RunOpenssl(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"/usr/bin/env", "openssl"});
  const Outcome outcome = Process(arguments).Wait();
  if (outcome.exit_code != 0) throw std::runtime_error("openssl failed: " + outcome.err);
}

Authority::Authority() {
  RunOpenssl({"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
              "-subj", "/CN=" + std::filesystem::path(folder_.path()).filename().string(),
              "-keyout", folder_.Path("ca.key"), "-out", certificate()});
}

Authority::Issued Authority::Issue(const std::string& name, int days) const {
  Issued issued{folder_.Path(name + ".pem"), folder_.Path(name + ".key")};
  const std::string request = folder_.Path("request");
  RunOpenssl({"req", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj",
              "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1,DNS:" + name, "-keyout",
              issued.key, "-out", request});
  RunOpenssl({"x509", "-req", "-in", request, "-copy_extensions", "copy", "-CA", certificate(),
              "-CAkey", folder_.Path("ca.key"), "-days", std::to_string(days), "-out",
              issued.certificate});
  return issued;
}

}  // namespace mhics::test
