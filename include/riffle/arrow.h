/* Riffle: a cursor's rows as an Arrow C stream, which Arrow's libraries, DuckDB, polars and others
 * import. It is part of the reading library, and needs nothing of Arrow's. See riffle.h for the
 * conventions.
 */
#ifndef RIFFLE_ARROW_H
#define RIFFLE_ARROW_H

#include "riffle/read.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Arrow's specification fixes these structures, and the guards that let several headers declare
 * them: https://arrow.apache.org/docs/format/CStreamInterface.html */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema** children;
  struct ArrowSchema* dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  struct ArrowArray** children;
  struct ArrowArray* dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};

#endif /* ARROW_C_DATA_INTERFACE */

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream*, struct ArrowSchema* out);
  int (*get_next)(struct ArrowArrayStream*, struct ArrowArray* out);
  const char* (*get_last_error)(struct ArrowArrayStream*);
  void (*release)(struct ArrowArrayStream*);
  void* private_data;
};

#endif /* ARROW_C_STREAM_INTERFACE */

/* Turns any cursor into a stream of the batches that it has not yet given. On success the stream
 * owns the cursor, and releasing the stream closes it. On failure the cursor is still the caller's,
 * and stream->release is NULL.
 *
 * A batch is a struct of columns without nulls. Numbers keep their types, and bytesN is fixed-size
 * binary. A unit is its field's metadata "unit". In names and units, a byte that is not UTF-8 is
 * written as \xNN.
 *
 * Batches and schemas are copies: they and each of their children can outlive the stream, and be
 * released on any thread. They come on top of the dataset's memory.
 *
 * If the cursor fails, get_next returns EINVAL, ENOENT, ENOMEM, ENOSPC, ESTALE or else EIO from
 * then on, and get_last_error has Riffle's message. */
RIFFLE_API riffle_status riffle_cursor_to_arrow(riffle_cursor* cursor,
                                                struct ArrowArrayStream* stream);

#ifdef __cplusplus
}
#endif

#endif /* RIFFLE_ARROW_H */
