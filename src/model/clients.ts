// What training code needs installed and set, for `connect`, `handout` and `diagnose`.

/**
 * Orbax declares neither of the others. It opens a gs:// path with gcsfs, which this extra of etils
 * brings, and deletes from a hierarchical bucket with the last.
 */
export const INSTALL_ORBAX =
  'pip install orbax-checkpoint "etils[epath-gcs]" google-cloud-storage-control';

/** Without a limit, gcsfuse renames no folder of a flat bucket. This is Google's value for large machines. */
export const RENAME_DIR_LIMIT = 200_000;
