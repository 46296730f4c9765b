#include "bench/read/dump_scan.h"

#include "libindex/id_hash.h"
#include "query/ids/id_set.h"

namespace riffle::bench {

void DumpScan::open() {
  files_.clear();
  for (const std::string& part : timed_parts(path())) {
    posix_fadvise(files_.emplace_back(part, O_RDONLY).get(), 0, 0, POSIX_FADV_SEQUENTIAL);
  }
}

template <typename Matches>
Digest DumpScan::scan(Delivery delivery, Matches matches) const {
  const size_t size = schema_.record_size();
  // Files are divided only where they are too few, since the kernel reads ahead once for each.
  const size_t parts = divide_up(workers_.threads(), std::max<size_t>(1, files_.size()));
  std::vector<Digest> found(files_.size() * parts);
  workers_.for_each(found.size(), [&](size_t task) {
    const Descriptor& file = files_[task / parts];
    const synthetic::Interval rows = synthetic::Share{task % parts, parts}.of(file.size() / size);
    Buffer buffer(256 * kKiB / size * size);
    Digest digest;
    for (uint64_t offset = rows.begin * size; offset < rows.end * size; offset += buffer.size()) {
      const size_t wanted = std::min(buffer.size(), rows.end * size - offset);
      const MutableBytes piece = file.read(offset, {buffer.data(), wanted});
      size_t kept = 0;
      for (size_t at = 0; at < piece.size(); at += size) {
        if (!matches(&piece[at])) continue;
        std::memmove(&piece[kept], &piece[at], size);
        kept += size;
      }
      digest.add_records(schema_, piece.first(kept), delivery);
    }
    found[task] = digest;
  });
  return sum_of(found);
}

Digest DumpScan::fetch(KeyRange keys, Delivery delivery) {
  const Field& key = schema_.key_field();
  return visit_numeric(key.type, [&]<typename T>(T) {
    return scan(delivery, [keys, offset = key.offset](const uint8_t* record) {
      return key_at<T>(record + offset) - keys.low <= keys.high - keys.low;
    });
  });
}

Digest DumpScan::track(std::span<const uint64_t> ids, Delivery delivery) {
  const Field& id = *schema_.id_field();
  if (ids.size() == 1) {
    return scan(delivery, [&](const uint8_t* record) { return id_at(id, record) == ids[0]; });
  }
  const IdSet set(ids);
  return scan(delivery, [&](const uint8_t* record) {
    const uint64_t number = id_at(id, record);
    return set.may_hold(number) && set.find(number) != IdSet::kAbsent;
  });
}

}  // namespace riffle::bench
