// Replaces a dataset's catalog, with no lock, so that no two jobs can undo each other's commits.
//
// A new catalog is written to a staging file beside the old one and renamed into place. Before it
// reads the catalog that it will change, an editor creates its own staging file and removes
// everyone else's. So if its rename succeeds, nobody has committed since; and if someone has, or
// still could, its staging file is gone and the rename fails. It then starts over.
//
// Listing a long dataset takes long. So once it has the directory `pages`, each editor also names
// itself there, and one that only adds steps to a catalog with pages looks for others nowhere else.
// An editor that is not named there has read a catalog without pages, and whoever gave that its
// first has listed the whole dataset.
#pragma once

#include "formats/base/function_ref.h"
#include "formats/dataset/dataset_directory.h"

namespace riffle {

// `prepare` reads what it needs from the directory and returns the new catalog, or throws to
// refuse. It is called several times, first before any other job has been disturbed.
//
// If the disk is full, each of `ways_to_make_room` is tried in turn. The present catalog is durable
// by then.
//
// On return readers see the new catalog; on failure they do not. It is durable only after
// DatasetDirectory::sync, and nothing that the old one lists may be removed before.
void replace_catalog(const DatasetDirectory& directory, FunctionRef<Catalog()> prepare,
                     std::initializer_list<FunctionRef<void()>> ways_to_make_room = {});

}  // namespace riffle
