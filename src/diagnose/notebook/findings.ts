import type { Problem } from '../../model/problem.js';
import type { Step } from '../types.js';

export const FINDINGS = {
  'colab-tpu-addr': {
    message:
      "COLAB_TPU_ADDR is no longer set: Colab's TPUs are now attached to the runtime itself.",
    fix: 'Remove it. JAX finds the TPU by itself; in TensorFlow, use TPUClusterResolver(tpu="local").',
  },
  'bare-tpu-resolver': {
    message:
      'With no argument, TPUClusterResolver looks for a remote TPU Node. Unless TPU_NAME is set it fails, or a `try` around it falls back to the CPU.',
    fix: 'Use TPUClusterResolver(tpu="local").',
  },
  'shared-colab-account': {
    message: "This names the account that all of Colab's old TPU Nodes shared.",
    fix: 'Remove it and any grant to it; grant to the person who signs in.',
  },
  'no-sign-in': {
    message: 'A gs:// path is used, and no cell signs in. That is fine if the bucket is public.',
    fix: 'If it is private, add a sign-in as the first cell.',
  },
  'late-sign-in': {
    message: 'This signs in only after a gs:// path has been used.',
    fix: 'Unless that bucket is public, move the sign-in above it and restart the runtime.',
  },
  'local-file-call': {
    message: 'open(), os, glob and shutil see only local files, and this gives one a gs:// path.',
    fix: 'Use tf.io.gfile, etils.epath or fsspec for that path.',
  },
  hdf5: {
    message: "An HDF5 (.h5) file is given a gs:// path, which h5py can't open.",
    fix: 'Save locally and copy, or use a checkpoint format that speaks gs://, such as Orbax.',
  },
} satisfies Record<string, Problem>;

export type FindingId = keyof typeof FINDINGS;

export interface NotebookFinding extends Problem<FindingId> {
  readonly id: FindingId;
  /** Counting every cell from 1. Null in a script that doesn't mark its cells. */
  readonly cell: number | null;
  /** Of the cell in a notebook, and of the file in a script. */
  readonly line: number;
  /** That line's text. */
  readonly code: string;
  /** What to copy into the notebook, if the fix has any code. */
  readonly steps: readonly Step[];
}

export function placeInNotebook({ cell, line }: Pick<NotebookFinding, 'cell' | 'line'>): string {
  return cell === null ? `Line ${line}` : `Cell ${cell}, line ${line}`;
}
