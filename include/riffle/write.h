/* Riffle: writing a dataset from an MPI program. See riffle.h for the conventions.
 *
 *   open, then for each step { begin_step, any number of appends, end_step }, then close.
 *
 * Every rank of the communicator makes a collective call, and all get the same status and message.
 * With several writers open, collective calls come in the same order on every rank; appends come
 * in any order. A NULL writer fails on that rank alone.
 *
 * Once a writer is open, Riffle talks on its own duplicate of the communicator, only inside these
 * calls and only on the calling thread. While a call waits for other ranks, it also does their work
 * for the process's other writers.
 */
#ifndef RIFFLE_WRITE_H
#define RIFFLE_WRITE_H

#include <mpi.h>

#include "riffle/riffle.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct riffle_writer riffle_writer;

/* One field's values: value i is at (const char*)data + i * stride, at any alignment. A stride of
 * 0 repeats one value. This struct will never grow. */
typedef struct riffle_column {
  const void* data;
  ptrdiff_t stride;
} riffle_column;

/* Collective. Opens the dataset at `path`, a directory that all ranks can reach. Every rank gives
 * the same schema; rank 0's path and options hold. The default comes first:
 *
 *   key             required: the 32- or 64-bit numeric field to partition and sort by
 *   id              none, or a 32- or 64-bit integer field to index for riffle_query_track
 *   index           none, or up to 16 further numeric fields to index by range, as in "ux,z"
 *   weight          none, or a numeric field: weighted histograms and quantiles of the key and of
 *                   those fields then come from the indexes
 *   placement       pointer | inline | hybrid: keys, records, or hot records cross the network
 *   hot             top:1% | top:N% | LO:HI: the keys whose records travel under hybrid
 *   memory          64MiB: all that the writer allocates on a rank; at least 4MiB
 *   compression     auto | packed | snappy | none; all are lossless
 *   layout          rows | columns: for narrow fetches, or for scans of a few fields
 *   precision       none, or as in "ux:12bits,x:0.001": rounds float fields, but never the key, to
 *                   that many bits of mantissa or to within that distance
 *   threads         1: threads that sort and encode on a rank
 *   stall           1: seconds that riffle_append waits for silent peers; "inf" for no bound.
 *                   Under pointer it waits only briefly in any case
 *   if_exists       error | append | overwrite
 *   resume_after    a step: with append, later steps are deleted with the first new commit. Set
 *                   it only when restoring a checkpoint, never on a fresh start
 *   route           auto | direct | node: straight to owners, or through each node's ranks
 *   ranks_per_node  detected; setting it also makes route=auto choose node
 *   ranks_per_file  1: ranks of a node that share a file
 *   io              auto | buffered | direct: whether large writes bypass the page cache
 *   stage           none, or a directory on each node's own storage: logs go there first, and a
 *                   thread copies them. If it is missing, full or failing, they go straight on
 *   stage_size      half of the stage's free space: what this writer may use of it on a node
 *   steps_per_commit  1: steps ended by riffle_end_step_async that may share logs and a commit
 *
 * RIFFLE_<NAME> in rank 0's environment overrides all but key, id, index, weight, precision,
 * if_exists and resume_after. */
RIFFLE_API riffle_status riffle_writer_open(MPI_Comm comm, const char* path,
                                            const riffle_schema* schema,
                                            const riffle_options* options, riffle_writer** writer);

/* Collective. The same, with the communicator as a Fortran handle. */
RIFFLE_API riffle_status riffle_writer_open_fortran(MPI_Fint comm, const char* path,
                                                    const riffle_schema* schema,
                                                    const riffle_options* options,
                                                    riffle_writer** writer);

/* Collective. Starts a step. Every rank gives the same number; rank 0's time holds. Committing a
 * number that the dataset already has replaces that step. */
RIFFLE_API riffle_status riffle_begin_step(riffle_writer* writer, int64_t step, double time);

/* Local. Adds `count` records, given as one column for each field in the schema's order. The
 * memory is the caller's again on return. It never waits longer than `stall` for a silent peer.
 *
 * If it fails inside a step, for any cause, the step cannot commit: go on to riffle_end_step,
 * which reports the failure on every rank. */
RIFFLE_API riffle_status riffle_append(riffle_writer* writer, const riffle_column* columns,
                                       size_t column_count, size_t count);

/* Collective. Commits the step, after any that were ended before: on RIFFLE_OK it is whole and
 * durable, whatever the options. On failure earlier steps are intact, this one is absent (or whole,
 * if only the commit's last sync or the reply to its rename failed), and the writer is ready for
 * riffle_begin_step. */
RIFFLE_API riffle_status riffle_end_step(riffle_writer* writer);

/* Collective. Ends the step, which then becomes durable and visible by itself, after those before
 * it and with no further call. With steps_per_commit=N, that begins once N have been ended.
 *
 * If it then fails, a later collective call fails on all ranks and names it: the first call after
 * any rank has seen the failure. That step and all ended after it are lost, an open one is
 * discarded, and the writer is ready for riffle_begin_step.
 *
 * A kill loses the steps that are not yet committed. With a stage, riffle_drain gets them back. */
RIFFLE_API riffle_status riffle_end_step_async(riffle_writer* writer);

/* Collective, between steps. On RIFFLE_OK all steps that were ended are durable. */
RIFFLE_API riffle_status riffle_wait(riffle_writer* writer);

/* Collective. Discards the step, and waits for those before it. */
RIFFLE_API riffle_status riffle_abort_step(riffle_writer* writer);

/* Local; rank 0's values are stored. Sets an attribute to `count` numbers of `type`, or to `count`
 * bytes of RIFFLE_TEXT. A dataset's attributes are stored with the next commit or on close; a
 * step's are set between its begin and end. */
RIFFLE_API riffle_status riffle_set_dataset_attribute(riffle_writer* writer, const char* name,
                                                      riffle_type type, const void* data,
                                                      size_t count);
RIFFLE_API riffle_status riffle_set_step_attribute(riffle_writer* writer, const char* name,
                                                   riffle_type type, const void* data,
                                                   size_t count);

/* Local, on rank 0 only. The facts of the step that this writer ended last without a failure, under
 * the names that riffle_step_info uses. Other ranks get RIFFLE_NOT_FOUND. */
RIFFLE_API riffle_status riffle_writer_step_info(const riffle_writer* writer, riffle_values** info);

/* Collective. Waits as riffle_wait does, and releases the writer, also when it fails. A step left
 * open is discarded and reported as RIFFLE_OUT_OF_ORDER. Call it before MPI_Finalize. */
RIFFLE_API riffle_status riffle_writer_close(riffle_writer* writer);

#ifdef __cplusplus
}
#endif

#endif /* RIFFLE_WRITE_H */
