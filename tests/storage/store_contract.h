// The tests that every Store must pass. A test program instantiates them with its kind of store.

#ifndef MHICS_TESTS_STORAGE_STORE_CONTRACT_H_
#define MHICS_TESTS_STORAGE_STORE_CONTRACT_H_

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "mhics/storage/store.h"
#include "mhics/tests/support/temp_dir.h"

namespace mhics {

inline void Commit(Store& store, const std::vector<Change>& changes) {
  ASSERT_EQ(store.Commit(changes), absl::OkStatus());
}

// Opens, or opens again, the store that belongs to a folder.
using StoreFactory = std::unique_ptr<Store> (*)(const std::string& folder);

class StoreContractTest : public ::testing::TestWithParam<StoreFactory> {
 protected:
  void Reopen() {
    store_.reset();
    store_ = GetParam()(folder_.path());
  }

  test::TempDir folder_;
  std::unique_ptr<Store> store_ = GetParam()(folder_.path());
};

}  // namespace mhics

#endif  // MHICS_TESTS_STORAGE_STORE_CONTRACT_H_
