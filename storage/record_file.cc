#include "mhics/storage/record_file.h"

#include <xxhash.h>

#include "absl/strings/str_cat.h"
#include "mhics/storage/bytes.h"

namespace mhics {
namespace {

using internal::BigEndian;
using internal::FromBigEndian;

constexpr std::string_view kMagic = "MHICSNAP";
constexpr size_t kNumberBytes = 4;
constexpr size_t kRecordChecksumBytes = 8;

// Each checksum seeds the next, so that a missing, repeated or moved record is damage too.
uint64_t Chain(uint64_t checksum, std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), checksum);
}

}  // namespace

RecordFileWriter::RecordFileWriter(uint32_t format) {
  AddChecked(std::string(kMagic) + BigEndian(format, kNumberBytes));
}

void RecordFileWriter::Add(std::string_view record) {
  // With a checksum of its own, a damaged length is noticed before its record is waited for.
  AddChecked(BigEndian(record.size(), kNumberBytes));
  if (!record.empty()) AddChecked(record);
}

std::string RecordFileWriter::Take(size_t limit) {
  std::string taken = bytes_.substr(0, limit);
  bytes_.erase(0, limit);
  return taken;
}

void RecordFileWriter::AddChecked(std::string_view bytes) {
  checksum_ = Chain(checksum_, bytes);
  bytes_.append(bytes).append(BigEndian(checksum_, kRecordChecksumBytes));
}

void RecordFileReader::Feed(std::string_view bytes) {
  bytes_.erase(0, read_).append(bytes);
  dropped_ += read_;
  read_ = 0;
}

absl::StatusOr<std::optional<std::string_view>> RecordFileReader::Next() {
  while (true) {
    const std::string_view rest = std::string_view(bytes_).substr(read_);
    if (rest.empty()) return std::nullopt;
    if (expect_ == Expect::kNothing) return Damaged();
    size_t size = expect_ == Expect::kRecord ? record_size_ : kNumberBytes;
    if (expect_ == Expect::kPreamble) {
      if (!kMagic.starts_with(rest.substr(0, kMagic.size()))) {
        return absl::InvalidArgumentError("the file is damaged, or is no mhics snapshot");
      }
      size += kMagic.size();
    }
    if (rest.size() < size + kRecordChecksumBytes) return std::nullopt;
    const std::string_view body = rest.substr(0, size);
    checksum_ = Chain(checksum_, body);
    if (checksum_ != FromBigEndian(rest.substr(size, kRecordChecksumBytes))) return Damaged();
    read_ += size + kRecordChecksumBytes;

    if (expect_ == Expect::kRecord) {
      expect_ = Expect::kLength;
      return body;
    }
    const uint64_t number = FromBigEndian(body.substr(size - kNumberBytes));
    if (expect_ == Expect::kLength) {
      if (number > kMaxRecordBytes) return Damaged();
      if (number > max_record_bytes_) {
        return absl::ResourceExhaustedError(
            absl::StrCat("the file has a record of ", number, " bytes, and the limit is ",
                         max_record_bytes_, " (--max-import-record-size)"));
      }
      record_size_ = number;
      expect_ = number == 0 ? Expect::kNothing : Expect::kRecord;
    } else if (number > kRecordFileFormat) {
      return absl::FailedPreconditionError(
          absl::StrCat("the file has format ", number, ", but this server reads only up to format ",
                       kRecordFileFormat, "; upgrade the server to the mhics that wrote the file"));
    } else {
      expect_ = Expect::kLength;
    }
  }
}

absl::Status RecordFileReader::Finish() const {
  if (expect_ == Expect::kNothing) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("the file is damaged: it is cut short after ",
                                          dropped_ + bytes_.size(), " bytes"));
}

absl::Status RecordFileReader::Damaged() const {
  return absl::DataLossError(
      absl::StrCat("the file is damaged in the part that starts at byte ", dropped_ + read_));
}

}  // namespace mhics
