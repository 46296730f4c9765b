#include "formats/stage/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

namespace riffle {
namespace {

enum Kind : uint32_t { kHeader, kPiece, kWrittenThrough, kEnd };

constexpr std::string_view kPrefix = "journal-";

// Its bytes follow it, unless they were written through.
struct StoredEntry {
  uint32_t kind;
  uint32_t file;
  uint64_t offset;
  uint64_t size;
  uint64_t bytes_hash;
  uint64_t own_hash;

  uint64_t hash_at(uint64_t position) const {
    return hash_bytes(bytes_of(std::span(this, 1)).first(offsetof(StoredEntry, own_hash))) ^
           mix_bits(position);
  }
  uint64_t stored_size() const {
    return sizeof(StoredEntry) + (kind == kWrittenThrough ? 0 : size);
  }
};

std::string prefix_of(const std::string& dataset) {
  const std::string normal = (std::filesystem::path(dataset) / "").lexically_normal();
  return concat(kPrefix, hash_bytes(bytes_of(normal)), '-');
}

}  // namespace

std::string JournalHeader::path_of(StepFile file, FileSystem& files) const {
  const DatasetDirectory directory(files, dataset);
  return file == StepFile::log ? directory.log_path(first, log_file) : directory.bounds_path(first);
}

std::string JournalHeader::name() const { return concat(job_prefix(), first.attempt, '-', rank); }

std::string JournalHeader::job_prefix() const { return concat(prefix_of(dataset), writer, '-'); }

bool JournalHeader::supersedes(std::string_view other) const {
  return other.starts_with(prefix_of(dataset)) && !other.starts_with(job_prefix());
}

std::string journal_directory(const std::string& stage) {
  return concat(stage, "/riffle-", geteuid());
}

bool is_journal_name(std::string_view name) { return name.starts_with(kPrefix); }

JournalLock::JournalLock(const std::string& path, bool waits)
    : descriptor_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)),
      is_refused_(descriptor_ >= 0 && flock(descriptor_, LOCK_EX | (waits ? 0 : LOCK_NB)) != 0 &&
                  errno == EWOULDBLOCK) {}

JournalLock::~JournalLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool JournalLock::is_removed() const {
  struct stat status;
  return fstat(descriptor_, &status) != 0 || status.st_nlink == 0;
}

JournalWriter::JournalWriter(FileSystem& files, std::string path, const JournalHeader& header)
    : path_(std::move(path)), file_(files.create(path_, WriteMode::buffered)), lock_(path_) {
  // Until it was locked, the empty file looked like a killed job's.
  if (lock_.is_refused() || lock_.is_removed())
    fail(RIFFLE_IO_ERROR, "'riffle drain' has taken ", path_);
  ByteWriter out;
  out.varint(kFormatVersion);
  out.text(header.dataset);
  out.fixed(header.first.step);
  out.fixed(header.first.attempt);
  out.fixed<uint8_t>(header.first.is_bundled);
  out.fixed(header.writer);
  out.varint(header.rank);
  out.varint(header.log_file);
  append(kHeader, StepFile::log, 0, out.bytes());
}

void JournalWriter::append(uint32_t kind, StepFile file, uint64_t offset, Bytes bytes) {
  StoredEntry entry{kind, static_cast<uint32_t>(file), offset, bytes.size(), hash_bytes(bytes), 0};
  entry.own_hash = entry.hash_at(size_);
  file_->write_all(size_, bytes_of(std::span(&entry, 1)), path_);
  if (kind != kWrittenThrough) file_->write_all(size_ + sizeof(entry), bytes, path_);
  size_ += entry.stored_size();
}

void JournalWriter::add(StepFile file, uint64_t offset, Bytes piece, bool is_written_through) {
  append(is_written_through ? kWrittenThrough : kPiece, file, offset, piece);
}

void JournalWriter::end(Bytes manifests) { append(kEnd, StepFile::log, 0, manifests); }

struct JournalReader::Entry : StoredEntry {};

JournalReader::JournalReader(FileSystem& files, std::string path)
    : files_(files), path_(std::move(path)), file_(files.open(path_)) {
  const Entry entry = entry_at(0);
  const Buffer payload = payload_at(0, entry);
  ByteReader in(payload);
  if (in.varint() > kFormatVersion)
    fail(RIFFLE_NEWER_FORMAT, path_, " was staged by a later Riffle; drain it with that");
  // The items of a braced list are evaluated in order.
  header_ = {std::string(in.text()),
             {in.fixed<int64_t>(), in.fixed<uint64_t>(), in.varint_up_to(1) == 1},
             in.fixed<uint64_t>(),
             in.varint32(),
             in.varint32()};
  position_ = entry.stored_size();
}

bool JournalReader::lacks_header(const ReadableFile& file) { return file.size() <= sizeof(Entry); }

JournalReader::Entry JournalReader::entry_at(uint64_t position) const {
  Entry entry{};
  const size_t size = file_->read(position, mutable_bytes_of(std::span(&entry, 1)));
  const bool is_piece = entry.kind == kPiece || entry.kind == kWrittenThrough;
  if (size < sizeof(entry) || entry.own_hash != entry.hash_at(position) ||
      entry.file >= kStepFiles || (is_piece && entry.size > JournalWriter::kLargestPiece)) {
    fail(RIFFLE_DAMAGED, path_, " is damaged at offset ", position);
  }
  return entry;
}

void JournalReader::read_checked(const ReadableFile& file, uint64_t offset, const Entry& entry,
                                 MutableBytes into) const {
  if (file.read(offset, into) == into.size() && hash_bytes(into) == entry.bytes_hash) return;
  fail(RIFFLE_DAMAGED, &file == file_.get() ? path_ : header_.path_of(StepFile(entry.file), files_),
       " is damaged at offset ", offset, ": a checksum is wrong");
}

Buffer JournalReader::payload_at(uint64_t position, const Entry& entry) const {
  Buffer payload(std::min(entry.size, file_->size()));
  read_checked(*file_, position + sizeof(entry), entry, payload);
  return payload;
}

std::optional<Buffer> JournalReader::find_end() const {
  const uint64_t size = file_->size();
  for (uint64_t position = position_; position + sizeof(Entry) <= size;) {
    const Entry entry = entry_at(position);
    if (entry.stored_size() > size - position) break;
    if (entry.kind == kEnd) return payload_at(position, entry);
    position += entry.stored_size();
  }
  return std::nullopt;
}

bool JournalReader::copy_next(MutableBytes buffer, bool checks_all) {
  const Entry entry = entry_at(position_);
  if (entry.kind != kPiece && entry.kind != kWrittenThrough) return false;
  if (entry.kind == kPiece || checks_all) {
    const std::string path = header_.path_of(StepFile(entry.file), files_);
    const MutableBytes piece = buffer.first(entry.size);
    std::unique_ptr<WritableFile>& target = targets_[entry.file];
    if (!target) target = files_.create(path, WriteMode::shared);
    if (entry.kind == kPiece) {
      read_checked(*file_, position_ + sizeof(entry), entry, piece);
      target->write_all(entry.offset, piece, path);
    } else {
      read_checked(*files_.open(path), entry.offset, entry, piece);
    }
  }
  position_ += entry.stored_size();
  return true;
}

void JournalReader::sync() {
  for (std::unique_ptr<WritableFile>& target : targets_) {
    if (target) std::exchange(target, nullptr)->sync();
  }
}

}  // namespace riffle
