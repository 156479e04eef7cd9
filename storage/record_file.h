// The framing of an export file: a run of checksummed records that is read and written in pieces.
// docs/snapshots.md gives the bytes.

#ifndef MHICS_STORAGE_RECORD_FILE_H_
#define MHICS_STORAGE_RECORD_FILE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace mhics {

// The newest format of an export file that this program reads, and the one it writes.
inline constexpr uint32_t kRecordFileFormat = 1;
inline constexpr size_t kMaxRecordBytes = size_t{1} << 30;

// For one thread.
class RecordFileWriter {
 public:
  explicit RecordFileWriter(uint32_t format = kRecordFileFormat);

  // `record` has 1 to kMaxRecordBytes bytes.
  void Add(std::string_view record);
  // Marks the end.
  void Finish() { Add(""); }

  // The bytes that are not yet taken, and the first `limit` of them.
  size_t pending() const { return bytes_.size(); }
  std::string Take(size_t limit);

 private:
  void AddChecked(std::string_view bytes);

  std::string bytes_;
  uint64_t checksum_ = 0;
};

// Damage is kDataLoss, another kind of file kInvalidArgument, and a newer format
// kFailedPrecondition. After a failure it is of no more use. For one thread.
class RecordFileReader {
 public:
  // A longer record is kResourceExhausted, as soon as its length is read.
  explicit RecordFileReader(size_t max_record_bytes = kMaxRecordBytes)
      : max_record_bytes_(max_record_bytes) {}

  void Feed(std::string_view bytes);

  // The next record, valid until the next Feed. Unset if more bytes are needed, or at the end.
  absl::StatusOr<std::optional<std::string_view>> Next();

  // Once all bytes are fed and all records read: whether the file ended where it should.
  absl::Status Finish() const;

 private:
  enum class Expect : uint8_t { kPreamble, kLength, kRecord, kNothing };

  absl::Status Damaged() const;

  size_t max_record_bytes_;
  std::string bytes_;
  size_t read_ = 0;
  uint64_t dropped_ = 0;  // Bytes of the file before bytes_.
  uint64_t checksum_ = 0;
  Expect expect_ = Expect::kPreamble;
  size_t record_size_ = 0;
};

}  // namespace mhics

#endif  // MHICS_STORAGE_RECORD_FILE_H_
