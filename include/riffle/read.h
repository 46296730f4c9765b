/* Riffle: reading and maintaining a dataset. Needs no MPI. See riffle.h for the conventions.
 *
 *   Open a dataset, create a query on it, narrow the query, then run it: for a count, a histogram,
 *   or a cursor that yields rows in batches of columns.
 *
 * A query keeps its dataset alive and a cursor its query, so handles are released in any order.
 */
#ifndef RIFFLE_READ_H
#define RIFFLE_READ_H

#include "riffle/riffle.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Dataset. Safe to share between threads. ---- */

typedef struct riffle_dataset riffle_dataset;

/* Opens the steps committed so far. options may be NULL:
 *
 *   memory      128MiB: the shared cache of indexes plus one running query; at least 4MiB
 *   threads     the cores available, at most 8: threads that read and decode
 *   open_files  half of the process's free descriptors, at most 512: descriptors kept open
 *   plan        auto | index | scan: takes the cheapest way to each answer; or uses further indexes
 *               and the ID index wherever they apply, or never
 *
 * Where the system grants fewer threads or descriptors, queries make do with those. */
RIFFLE_API riffle_status riffle_dataset_open(const char* path, const riffle_options* options,
                                             riffle_dataset** dataset);
RIFFLE_API void riffle_dataset_close(riffle_dataset* dataset);

/* Shows later queries the steps committed, replaced or dropped since. Existing queries keep the
 * steps they were created with. */
RIFFLE_API riffle_status riffle_dataset_refresh(riffle_dataset* dataset);

/* The fields of a record. The dataset owns the schema; it stays valid across a refresh. */
RIFFLE_API riffle_status riffle_dataset_schema(const riffle_dataset* dataset,
                                               const riffle_schema** schema);

/* Facts about the dataset:
 *   format_version (u64), key (text), id (text; absent without one),
 *   steps (i64, ascending), times (f64) and records (u64), one element for each step. */
RIFFLE_API riffle_status riffle_dataset_info(const riffle_dataset* dataset, riffle_values** info);

/* Facts about a step:
 *   step (i64), time (f64), placement (text; "sorted" after riffle_compact),
 *   key_min, key_max (the key's type; absent if the step has no key but NaN),
 *   as u64: records, ranks, files, rounds, renegotiations, unrouted_records, shuffled_bytes,
 *           stored_bytes, id_shuffled_bytes and id_stored_bytes (the ID index's part of each),
 *           owner_records (one element for each owner), format_version,
 *           field_bytes (what each field takes as stored; absent in format 1),
 *   as text: layout, and where they were set index, weight and precision; compression (not in
 *           format 1),
 *   with further indexes, as u64: index_shuffled_bytes and index_stored_bytes (of them all), and
 *           index_owner_records (for each of them, one element for each owner),
 *   cuts (the key's type: the last table), and where they apply route (text), hot_threshold
 *   (the key's type) and negotiation_seconds (f64: rank 0's time in renegotiations). */
RIFFLE_API riffle_status riffle_step_info(const riffle_dataset* dataset, int64_t step,
                                          riffle_values** info);

RIFFLE_API riffle_status riffle_dataset_attributes(const riffle_dataset* dataset,
                                                   riffle_values** attributes);
RIFFLE_API riffle_status riffle_step_attributes(const riffle_dataset* dataset, int64_t step,
                                                riffle_values** attributes);

/* ---- Query. It starts as every record of every step. Each setter replaces its earlier value,
 * and affects only later runs. ---- */

typedef struct riffle_query riffle_query;

RIFFLE_API riffle_status riffle_query_create(const riffle_dataset* dataset, riffle_query** query);
RIFFLE_API void riffle_query_destroy(riffle_query* query);

/* Chooses steps: "N", "A:B" (either end optional), "A:B:STRIDE" (the step numbers A, A + STRIDE and
 * so on), "last", "all", or a list of those such as "0,800,1600". If an item matches none, the
 * RIFFLE_NOT_FOUND message lists the nearest. */
RIFFLE_API riffle_status riffle_query_steps(riffle_query* query, const char* steps);
RIFFLE_API riffle_status riffle_query_step(riffle_query* query, int64_t step);

/* Keeps keys in "LO:HI", ends included; either may be left out, and NULL clears the range. Bounds
 * are rounded to a float key's type and exact for an integer key. NaN matches no bound. */
RIFFLE_API riffle_status riffle_query_range(riffle_query* query, const char* range);

/* The same from numbers: low and high each point to one value of `type`, or are NULL. */
RIFFLE_API riffle_status riffle_query_bounds(riffle_query* query, riffle_type type, const void* low,
                                             const void* high);

/* Wherever a function below takes a field, it also takes "step", "time", a defined name, or an
 * expression such as "hypot(x - 80, z)". Expressions have + - * / % ** with Python's precedence,
 * pi, and abs sqrt exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh hypot min max
 * floor. Arithmetic is IEEE in f64, but exact between integers wherever the result fits 64 bits; /
 * always gives an f64. A result's column is i64 or u64 if the bounds of the fields in the chosen
 * steps show that its values are integers that fit, and otherwise f64. */

/* Gives an expression a name, for the calls that follow. It cannot be a field's. */
RIFFLE_API riffle_status riffle_query_define(riffle_query* query, const char* name,
                                             const char* expression);

/* Keeps a share of the records, from 0 to 1, picked by a hash of the seed and the ID: so the same
 * particles in every step. Without an id, each step has a sample of its own. */
RIFFLE_API riffle_status riffle_query_sample(riffle_query* query, double share, uint64_t seed);

/* Keeps records that satisfy a condition such as "x > 0 and not (ux**2 <= 2 or id == 7)".
 * Comparisons follow IEEE. A literal that is compared with a field itself is rounded as bounds are.
 * "ever(STEPS, TEST)" is true of a record whose ID passes TEST in any of those steps; with very
 * many IDs on both sides, it takes room in the temporary directory. NULL clears the condition. */
RIFFLE_API riffle_status riffle_query_where(riffle_query* query, const char* expression);

/* Chooses the columns of the rows: fields, "step" (i64) and "time" (f64). With a count of 0 they
 * are "step" and then every field. */
RIFFLE_API riffle_status riffle_query_fields(riffle_query* query, const char* const* names,
                                             size_t count);

/* Stops after this many rows in all. UINT64_MAX means no limit. */
RIFFLE_API riffle_status riffle_query_limit(riffle_query* query, uint64_t rows);

/* If non-zero, the rows of a step come in whatever order is fastest. */
RIFFLE_API riffle_status riffle_query_unordered(riffle_query* query, int unordered);

/* Keeps part `index` (from 0) of `count` disjoint, balanced parts of the rows or their count. */
RIFFLE_API riffle_status riffle_query_shard(riffle_query* query, uint64_t index, uint64_t count);

/* The same, but each step's records are divided as they are stored, before any range or condition
 * applies. A part then reads only the records of its own logs, and all together read each block
 * about once. The top and tracks are divided as by riffle_query_shard. The later of the two calls
 * counts. */
RIFFLE_API riffle_status riffle_query_stored_shard(riffle_query* query, uint64_t index,
                                                   uint64_t count);

/* If non-zero, damage does not fail the query: it yields what is left, and riffle_query_stats says
 * what was lost. Damage is a wrong checksum, a file that is cut off or missing, or a device's read
 * error. A lack of permission, descriptors or memory still fails the query, and so does damage
 * to records that the test of an ever() needs. */
RIFFLE_API riffle_status riffle_query_skip_damaged(riffle_query* query, int skip);

/* The chosen steps, as riffle_dataset_info gives them all: steps, times and records. */
RIFFLE_API riffle_status riffle_query_info(const riffle_query* query, riffle_values** info);

/* What the query's latest run has done so far:
 *   as u64: rows, bytes_read, reads, files_opened, logs_opened, data_blocks_read, blocks_skipped,
 *           damaged_parts, lost_records (at most this many matches were lost), temporary_bytes
 *           (written to sort rows; reading them back is among the reads),
 *   as u64, final once a track's cursor has ended: ids_not_found (IDs that got no row),
 *           ids_filtered_out (those of them that the steps hold, but the range or the
 *           where-expression rejects), ids_repeated (IDs with several rows in one step),
 *   as text: damage (a line for each damaged part), and plan (a line for each way in which a step
 *           was read, and why; for people, and up to 100). */
RIFFLE_API riffle_status riffle_query_stats(const riffle_query* query, riffle_values** stats);

/* The same counters from bytes_read to logs_opened, for all that the handle has read, opening
 * included. */
RIFFLE_API riffle_status riffle_dataset_stats(const riffle_dataset* dataset, riffle_values** stats);

/* ---- Running a query. A query can be run any number of times. ---- */

typedef struct riffle_cursor riffle_cursor;

/* The number of matching records, over all chosen steps. */
RIFFLE_API riffle_status riffle_query_count(riffle_query* query, uint64_t* count);

/* The matching records, by step and then key, NaN last. Where a step has very many runs for the
 * dataset's memory, they are sorted through the temporary directory. */
RIFFLE_API riffle_status riffle_query_rows(riffle_query* query, riffle_cursor** cursor);

/* For each step, the k matching records with the highest keys, descending; or with the lowest,
 * ascending. NaN keys are skipped. */
RIFFLE_API riffle_status riffle_query_top(riffle_query* query, uint64_t k, int lowest,
                                          riffle_cursor** cursor);

/* The same by the values of a numeric field, or by the key if that is NULL. */
RIFFLE_API riffle_status riffle_query_top_by(riffle_query* query, const char* by, uint64_t k,
                                             int lowest, riffle_cursor** cursor);

/* The matching records that have one of `count` IDs, by ID and then step. id_type is RIFFLE_I64 or
 * RIFFLE_U64; a value that the id field cannot hold is simply not found. Rows that exceed the
 * memory may be sorted through the temporary directory. */
RIFFLE_API riffle_status riffle_query_track(riffle_query* query, riffle_type id_type,
                                            const void* ids, size_t count, riffle_cursor** cursor);

/* For each step and each fraction q in [0, 1], the ceil(q N)-th smallest of the N matching keys
 * that are not NaN (the smallest for q = 0). The columns are step, quantile (f64) and the key. A
 * step with no such key has no rows. */
RIFFLE_API riffle_status riffle_query_quantiles(riffle_query* query, const double* fractions,
                                                size_t count, riffle_cursor** cursor);

/* The same with options, which may be NULL:
 *
 *   field   the key: the numeric field whose quantiles are wanted
 *   weight  a numeric field. The quantile is then the smallest value at which the running weight
 *           reaches q of the total. A weight that is negative, infinite or NaN is refused.
 *           A step whose matches weigh nothing has no rows. */
RIFFLE_API riffle_status riffle_query_quantiles_with(riffle_query* query, const double* fractions,
                                                     size_t count, const riffle_options* options,
                                                     riffle_cursor** cursor);

/* A histogram of the matching records for each step, on shared bins that are half-open, the last
 * closed. options may be NULL:
 *
 *   field   the key: the numeric field to bin
 *   bins    20
 *   range   "LO:HI" of that field; an end left out is its finite extreme over the chosen steps
 *   log     false | true: bins of equal ratio; zero and negative values count as below
 *   edges   "E,E,...": finite and rising, in place of bins and range
 *   weight  a numeric field to sum in place of counting
 *   outside true | false: leaves below, above and nan at 0, and so need not read those records
 *
 * The result has field (text), edges (f64, bins + 1), steps (i64), counts (bins for each step,
 * step after step), and below, above and nan (one for each step). These four are u64, or f64 with
 * a weight. The result comes on top of the dataset's memory. */
RIFFLE_API riffle_status riffle_query_histogram(riffle_query* query, const riffle_options* options,
                                                riffle_values** histogram);

enum { RIFFLE_BIN_BELOW = -1, RIFFLE_BIN_ABOVE = -2, RIFFLE_BIN_NAN = -3, RIFFLE_BIN_OUTSIDE = -4 };

/* The same histogram as rows, which keep to the dataset's memory whatever the bins and steps.
 *
 * counts has the columns step and bin (i64), low and high (f64), and count (u64, or f64 with a
 * weight). Each step has batches of its bins, numbered from 0, and then one batch of three rows:
 * RIFFLE_BIN_BELOW, RIFFLE_BIN_ABOVE and RIFFLE_BIN_NAN. edges may be NULL. It has bins + 1 rows
 * of one column (f64), which is named as the field. Close both cursors. */
RIFFLE_API riffle_status riffle_query_histogram_rows(riffle_query* query,
                                                     const riffle_options* options,
                                                     riffle_cursor** edges, riffle_cursor** counts);

/* A histogram of the matching records for each step, over one to three axes. Each of `axes` has the
 * options field, bins, range, log and edges of riffle_query_histogram, and `options` has weight and
 * outside. Any of them may be NULL. An axis has up to 16,384 bins, and all together 16,777,216.
 *
 * counts has the columns step and bin (i64), and count (u64, or f64 with a weight). Each step has
 * batches of its bins, numbered from 0 with the first axis outermost, and then a batch of one row,
 * RIFFLE_BIN_OUTSIDE, for what is in no bin or NaN. edges is NULL, or has room for a cursor for
 * each axis, as riffle_query_histogram_rows gives it. Close all cursors. */
RIFFLE_API riffle_status riffle_query_grid(riffle_query* query, const riffle_options* const* axes,
                                           size_t count, const riffle_options* options,
                                           riffle_cursor** edges, riffle_cursor** counts);

/* For each step, one row about up to 32 numeric fields of the matching records. options may be
 * NULL:
 *
 *   weight  a numeric field
 *
 * The columns are step (i64), count (u64) and weight (f64: the weights' sum, or else the count).
 * Then each field F has four: min(F) and max(F) of its own type, nan(F) (u64: how many are NaN) and
 * mean(F) (f64). Last come the covariances, divided by weight: cov(F,G) (f64) for each F and each
 * G.
 *
 * The extremes pass over NaN; if nothing is left they are NaN, or 0 for integers. The others follow
 * IEEE, so one NaN makes a mean NaN. They take each value as an f64. The result is the same
 * whatever the threads. */
RIFFLE_API riffle_status riffle_query_moments(riffle_query* query, const char* const* names,
                                              size_t count, const riffle_options* options,
                                              riffle_cursor** cursor);

/* ---- Cursor ---- */

/* The columns of the rows. The cursor owns the schema. */
RIFFLE_API riffle_status riffle_cursor_schema(const riffle_cursor* cursor,
                                              const riffle_schema** schema);

/* Moves to the next batch and gives its number of rows: 0 at the end. A failure is final. */
RIFFLE_API riffle_status riffle_cursor_next(riffle_cursor* cursor, size_t* rows);

/* A column of the current batch, as an aligned array that is valid until the next batch. */
RIFFLE_API riffle_status riffle_cursor_column(const riffle_cursor* cursor, size_t index,
                                              const void** data);
RIFFLE_API void riffle_cursor_close(riffle_cursor* cursor);

/* ---- Maintenance ---- */

/* Called on the caller's thread as work advances. Return non-zero to cancel. May be NULL. */
typedef int (*riffle_progress)(void* context, uint64_t done, uint64_t total);

/* Checks every checksum, order, count and pointer of the chosen steps (NULL for all). Returns
 * RIFFLE_DAMAGED if there are problems. If report is not NULL it is set in that case too, with
 * steps, records, bytes and problem_count (u64), and problems (text: a line for each, which names
 * the file, step and offset). A catalog that is older than the steps beside it is a problem. notes
 * (text) has a line for each other whole step that is not listed. */
RIFFLE_API riffle_status riffle_verify(const char* path, const char* steps,
                                       riffle_progress progress, void* context,
                                       riffle_values** report);

/* Writes a new catalog from the steps' manifests, or adds to an intact one the whole steps that it
 * lacks. report, if not NULL, gets steps (i64: those listed) and problems (text: a line for each
 * directory left out). */
RIFFLE_API riffle_status riffle_rebuild_catalog(const char* path, riffle_values** report);

/* Removes the chosen steps and frees their space. A running writer is not disturbed. It fails if
 * their files cannot be removed. report, if not NULL, gets steps (i64: those removed) and bytes
 * (u64). */
RIFFLE_API riffle_status riffle_drop(const char* path, const char* steps, riffle_values** report);

/* Finishes and commits what this user's killed jobs have left in a stage; see the writer's option.
 * Call it on every node, in any order, before the job restarts. A job that is running, or whose
 * dataset has been opened for writing since, comes to no harm. The report may be NULL, and is also
 * given if some of the work fails. It has steps and bytes (u64), which were committed and copied,
 * and the texts notes and problems, with a line each. */
RIFFLE_API riffle_status riffle_drain(const char* stage, riffle_values** report);

/* Writes a fully sorted copy of the chosen steps (NULL for all), with their indexes, as a dataset
 * at out_path. options may be NULL: memory and threads as for riffle_dataset_open, compression,
 * layout, index and if_exists as for riffle_writer_open. Each step keeps its weight, and by default
 * its layout and further indexes. */
RIFFLE_API riffle_status riffle_compact(const char* path, const char* steps, const char* out_path,
                                        const riffle_options* options, riffle_progress progress,
                                        void* context);

#ifdef __cplusplus
}
#endif

#endif /* RIFFLE_READ_H */
