/* Riffle: what writing (write.h) and reading (read.h) share. C99.
 *
 * Conventions, for all the C headers:
 *  - A call that can fail returns a riffle_status. After a failure, riffle_last_error() says what
 *    failed and why. Riffle never prints, aborts or lets an exception out.
 *  - Handles are opaque. A call that makes one stores it through its last argument, or stores NULL
 *    on failure. Releasing NULL does nothing; any other use of a NULL handle is an error.
 *  - Strings are NUL-terminated and copied. Pointers that Riffle returns stay valid for as long as
 *    the handle they came from, unless a call says otherwise.
 *  - One thread at a time uses a handle. Only riffle_dataset may be shared.
 *  - Every call is local (it involves no other rank) unless it is marked collective.
 */
#ifndef RIFFLE_RIFFLE_H
#define RIFFLE_RIFFLE_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define RIFFLE_API __attribute__((visibility("default")))
#else
#define RIFFLE_API
#endif

#define RIFFLE_VERSION_MAJOR 1
#define RIFFLE_VERSION_MINOR 0
#define RIFFLE_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, as "MAJOR.MINOR.PATCH". */
RIFFLE_API const char* riffle_version(void);

/* ---- Status. Later versions may add codes: treat any non-zero value as a failure. ---- */

typedef int riffle_status;
enum {
  RIFFLE_OK = 0,
  RIFFLE_INVALID_ARGUMENT = 1, /* a wrong handle, schema, option, range, field or expression */
  RIFFLE_NOT_FOUND = 2,        /* no such dataset, step or value */
  RIFFLE_EXISTS = 3,           /* the path is taken */
  RIFFLE_IO_ERROR = 4,         /* the file system reported a failure */
  RIFFLE_NO_SPACE = 5,         /* the disk or the quota is full */
  RIFFLE_NO_MEMORY = 6,        /* an allocation failed */
  RIFFLE_DAMAGED = 7,          /* a file is missing, cut off or fails its checksum */
  RIFFLE_NEWER_FORMAT = 8,     /* the dataset needs a later version of Riffle */
  RIFFLE_STALE = 9,            /* the step was replaced or dropped: refresh and ask again */
  RIFFLE_OUT_OF_ORDER = 10,    /* the call does not fit the writer's state */
  RIFFLE_MISMATCH = 11,        /* ranks, or a writer and its dataset, disagree */
  RIFFLE_DISPLACED = 12,       /* another job has taken the dataset over */
  RIFFLE_MPI_ERROR = 13,       /* MPI reported a failure; the writer can only be closed */
  RIFFLE_CANCELLED = 14,       /* a progress callback asked to stop */
  RIFFLE_INTERNAL_ERROR = 15   /* a defect in Riffle */
};

/* A short fixed name for a status, such as "no space". */
RIFFLE_API const char* riffle_status_name(riffle_status status);

/* The message of the last call that failed on this thread; valid until the next one fails. */
RIFFLE_API const char* riffle_last_error(void);

/* Sets what riffle_last_error() returns on this thread. For Riffle's libraries and bindings. */
RIFFLE_API void riffle_set_last_error(const char* message);

/* ---- Types ---- */

typedef int32_t riffle_type;
enum {
  RIFFLE_I8 = 1,
  RIFFLE_I16 = 2,
  RIFFLE_I32 = 3,
  RIFFLE_I64 = 4,
  RIFFLE_U8 = 5,
  RIFFLE_U16 = 6,
  RIFFLE_U32 = 7,
  RIFFLE_U64 = 8,
  RIFFLE_F32 = 9,
  RIFFLE_F64 = 10,
  RIFFLE_TEXT = 11, /* for attributes and other riffle_values; not a field type */
  RIFFLE_BYTES_BASE = 0x10000
};
/* The type of a field of n opaque bytes, "bytesN". Shorter text is padded with NULs. */
#define RIFFLE_BYTES(n) ((riffle_type)(RIFFLE_BYTES_BASE + (n)))

/* The size of one value in bytes, or 0 if this is not a type. */
RIFFLE_API size_t riffle_type_size(riffle_type type);

/* Reads a field type's name, such as "f32" or "bytes12", in either case. */
RIFFLE_API riffle_status riffle_type_parse(const char* name, riffle_type* type);

/* Writes a type's name and a NUL to name, which has room for RIFFLE_TYPE_NAME_SIZE bytes. */
#define RIFFLE_TYPE_NAME_SIZE 16
RIFFLE_API riffle_status riffle_type_name(riffle_type type, char* name);

/* ---- Limits ---- */

#define RIFFLE_MAX_FIELDS 1024
#define RIFFLE_MAX_RECORD_SIZE 32768       /* bytes */
#define RIFFLE_MAX_NAME_LENGTH 255         /* bytes in a field's or attribute's name, or a unit */
#define RIFFLE_MAX_ATTRIBUTE_BYTES 4194304 /* all attributes of a dataset, or of one step */

/* ---- Schema: the fields of a record, in order ---- */

typedef struct riffle_schema riffle_schema;

RIFFLE_API riffle_status riffle_schema_create(riffle_schema** schema);
RIFFLE_API void riffle_schema_destroy(riffle_schema* schema);

/* Adds a field. unit may be NULL. Names are unique and case-sensitive, hold no control character,
 * and are not "step" or "time". */
RIFFLE_API riffle_status riffle_schema_add(riffle_schema* schema, const char* name,
                                           riffle_type type, const char* unit);

RIFFLE_API riffle_status riffle_schema_field_count(const riffle_schema* schema, size_t* count);

/* Describes field `index`, counted from 0. Any output may be NULL. A missing unit is "". The
 * strings are valid until the schema is changed or released. */
RIFFLE_API riffle_status riffle_schema_field(const riffle_schema* schema, size_t index,
                                             const char** name, riffle_type* type,
                                             const char** unit);

/* Finds a field by name. The failure's message suggests the nearest name. */
RIFFLE_API riffle_status riffle_schema_find(const riffle_schema* schema, const char* name,
                                            size_t* index);

/* ---- Options: names and values as text. The call that takes them lists and checks them. ---- */

typedef struct riffle_options riffle_options;

RIFFLE_API riffle_status riffle_options_create(riffle_options** options);
RIFFLE_API void riffle_options_destroy(riffle_options* options);

/* Sets an option, replacing any earlier value. A NULL value restores the default. */
RIFFLE_API riffle_status riffle_options_set(riffle_options* options, const char* name,
                                            const char* value);

/* ---- Values: named texts and arrays of numbers that Riffle returns ----
 *
 * Attributes, facts about a step, histograms and query statistics all come in this form, so later
 * versions can add names without changing any function. The caller destroys it. */

typedef struct riffle_values riffle_values;

RIFFLE_API void riffle_values_destroy(riffle_values* values);
RIFFLE_API riffle_status riffle_values_count(const riffle_values* values, size_t* count);
RIFFLE_API riffle_status riffle_values_name(const riffle_values* values, size_t index,
                                            const char** name);

/* Gives a value as `count` aligned elements of `type`. For RIFFLE_TEXT, count is the length in
 * bytes and a NUL follows. Any output may be NULL. An unknown name is RIFFLE_NOT_FOUND. */
RIFFLE_API riffle_status riffle_values_get(const riffle_values* values, const char* name,
                                           riffle_type* type, const void** data, size_t* count);

/* Short forms for a text, or for a single number. The integer forms fail rather than round. */
RIFFLE_API riffle_status riffle_values_text(const riffle_values* values, const char* name,
                                            const char** text);
RIFFLE_API riffle_status riffle_values_i64(const riffle_values* values, const char* name,
                                           int64_t* number);
RIFFLE_API riffle_status riffle_values_u64(const riffle_values* values, const char* name,
                                           uint64_t* number);
RIFFLE_API riffle_status riffle_values_f64(const riffle_values* values, const char* name,
                                           double* number);

#ifdef __cplusplus
}
#endif

#endif /* RIFFLE_RIFFLE_H */
