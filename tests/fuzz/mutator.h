// Seeded changes to bytes and to Protobuf messages. Changes to a message's bytes seldom parse, so
// most go to one of its fields.

#ifndef MHICS_TESTS_FUZZ_MUTATOR_H_
#define MHICS_TESTS_FUZZ_MUTATOR_H_

#include <google/protobuf/message.h>

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>

namespace mhics::fuzz {

// For one thread.
class Mutator {
 public:
  // The type of LLVMFuzzerMutate.
  using ByteMutation = size_t (*)(uint8_t* data, size_t size, size_t max_size);

  // Without `guided`, bytes are changed blindly.
  explicit Mutator(uint64_t seed, ByteMutation guided = nullptr) : random_(seed), guided_(guided) {}

  size_t Below(size_t bound) { return random_() % bound; }
  bool OneIn(size_t times) { return Below(times) == 0; }

  void MutateBytes(std::string& bytes);
  // `bytes` is meant to be a serialized message of the type of `prototype`.
  void MutateMessage(std::string& bytes, const google::protobuf::Message& prototype);

 private:
  void MutateField(google::protobuf::Message& message);
  void MutateValue(google::protobuf::Message& message,
                   const google::protobuf::FieldDescriptor& field, int position);
  uint64_t Whole(uint64_t old);
  double Real(double old);

  std::mt19937_64 random_;
  ByteMutation guided_;
};

}  // namespace mhics::fuzz

#endif  // MHICS_TESTS_FUZZ_MUTATOR_H_
