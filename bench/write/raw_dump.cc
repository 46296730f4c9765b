#include "bench/write/raw_dump.h"

namespace riffle::bench {

DumpFile::DumpFile(FileSystem& files, const std::string& path, DumpMode mode) : path_(path) {
  if (mode == DumpMode::plain) {
    plain_.emplace(path, O_WRONLY | O_CREAT | O_TRUNC);
  } else {
    file_ = files.create(path, mode == DumpMode::direct ? WriteMode::direct : WriteMode::buffered);
  }
}

void DumpFile::append(Bytes bytes) {
  if (plain_) return plain_->write(bytes);
  while (!bytes.empty()) {
    const Bytes piece = bytes.first(std::min(kPiece, bytes.size()));
    const bool aligned =
        (size_ | reinterpret_cast<uintptr_t>(piece.data())) % WritableFile::kAlignment == 0;
    if (file_->queues() && aligned && piece.size() == kPiece) {
      wait(WritableFile::kMostQueued - 1);
      file_->start_write(size_, piece);
      ++queued_;
    } else {
      file_->write_all(size_, piece, path_);
    }
    size_ += piece.size();
    bytes = bytes.subspan(piece.size());
  }
}

void DumpFile::wait(size_t pieces) {
  for (; queued_ > pieces; --queued_) {
    if (file_->finish_write() != kPiece) fail(RIFFLE_IO_ERROR, "short direct write to ", path_);
  }
}

void DumpFile::sync() {
  if (plain_) return plain_->sync();
  wait();
  file_->sync();
}

void RawDump::begin_step(int64_t step, size_t /*count*/) {
  file_.emplace(*files_, setting_.my_part(step), mode_);
}

void RawDump::append(size_t first, size_t count) {
  file_->append(trace().records(first, count));
  file_->wait();
}

void RawDump::end_step() {
  file_->sync();
  file_.reset();
  sync_path(setting_.path);
}

Digest RawDump::read_back(int64_t step) {
  Digest digest;
  for_each_piece(setting_.my_part(step), schema(),
                 [&](Bytes records) { digest.add_records(schema(), records); });
  return digest;
}

void for_each_piece(const std::string& path, const KeyedSchema& schema,
                    const std::function<void(Bytes)>& visit) {
  const Descriptor file(path, O_RDONLY);
  Buffer buffer(kMiB / schema.record_size() * schema.record_size());
  for (uint64_t offset = 0; offset < file.size(); offset += buffer.size()) {
    visit(file.read(offset, buffer));
  }
}

}  // namespace riffle::bench
