#ifndef MHICS_STORAGE_POSTGRES_POSTGRES_STORE_H_
#define MHICS_STORAGE_POSTGRES_POSTGRES_STORE_H_

#include <atomic>
#include <cstdint>
#include <string>

#include "mhics/storage/postgres/sql.h"
#include "mhics/storage/store.h"

namespace mhics {

// The copy that all nodes share. Since they all write to it, a commit does three things more:
//
// - It gives each brain that it touches a new epoch, which fences the owner's older copy.
// - If it changes archetypes or what new brains start with, it counts up the revision. It is
//   kAborted if the database had a revision that this store has not been told of.
// - It never overwrites a snapshot's record, but is kAlreadyExists.
class PostgresStore final : public Store {
 public:
  struct Identity {
    std::string cluster;
    uint64_t revision = 0;
  };

  // `pool` must outlive it, and its schema be migrated.
  explicit PostgresStore(sql::Pool& pool) : pool_(pool) {}

  absl::StatusOr<std::optional<std::string>> Get(Table table, std::string_view key) override;
  absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view prefix, std::string_view from,
                                        size_t limit) override;
  absl::Status Commit(std::span<const Change> changes) override;
  absl::Status Erase(Table table, std::string_view prefix) override;

  absl::StatusOr<Identity> Identify();
  // Call once all that had been stored by this revision has been read.
  void AdvanceRevision(uint64_t revision);
  uint64_t revision() const { return revision_; }
  // The last that a commit of this store made.
  uint64_t own_revision() const { return own_revision_; }

 private:
  sql::Pool& pool_;
  std::atomic<uint64_t> revision_ = 0;
  std::atomic<uint64_t> own_revision_ = 0;
};

}  // namespace mhics

#endif  // MHICS_STORAGE_POSTGRES_POSTGRES_STORE_H_
