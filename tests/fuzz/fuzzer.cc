// libFuzzer's entry points, for scripts/fuzz. libFuzzer ignores options that start with two dashes:
// --target=NAME picks the target, and --write-seeds=FOLDER writes its seeds and exits.

#include <google/protobuf/stubs/logging.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iostream>
#include <span>

#include "absl/strings/str_cat.h"
#include "mhics/tests/fuzz/target.h"

namespace {

mhics::fuzz::Target chosen;
uint64_t accepted = 0;

}  // namespace

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const auto option = [&](std::string_view prefix) {
    for (const std::string_view word : std::span(*argv, *argc)) {
      if (word.starts_with(prefix)) return std::string(word.substr(prefix.size()));
    }
    return std::string();
  };
  for (const mhics::fuzz::Target& target : mhics::fuzz::AllTargets()) {
    if (target.name == option("--target=")) chosen = target;
  }
  if (chosen.run == nullptr) {
    std::cerr << "--target must name a fuzz target; see scripts/fuzz --help\n";
    std::exit(2);
  }
  if (const std::string folder = option("--write-seeds="); !folder.empty()) {
    int number = 0;
    for (const std::string& seed : chosen.seeds()) {
      std::ofstream file(absl::StrCat(folder, "/seed-", ++number), std::ios::binary);
      mhics::fuzz::Require((file << seed).flush().good(), "a seed can be written");
    }
    std::exit(0);
  }
  google::protobuf::SetLogHandler(nullptr);  // It logs each string that is not UTF-8.
  std::atexit([] { std::cerr << "stat::inputs_accepted: " << accepted << '\n'; });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (chosen.run(input)) {
    ++accepted;
    return 0;
  }
  // Refused inputs would crowd the others out of the corpus, so -1 keeps most of them out.
  return std::hash<std::string_view>()(input) % 16 == 0 ? 0 : -1;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::string input(data, data + size);
  mhics::fuzz::Mutator mutator(seed, LLVMFuzzerMutate);
  chosen.mutate(input, mutator);
  input.resize(std::min(input.size(), max_size));
  std::ranges::copy(input, data);
  return input.size();
}
