import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeJson } from '../files.js';
import { HCL_FILES, renderHcl } from './hcl.js';
import { JSON_FILE, type TerraformJson } from './layout.js';
import { requireOwn, writeOwnFiles } from './own-files.js';

export type Format = 'json' | 'hcl';

/** Whoever maintains one of these has taken the stack over, in either format. */
const STACK_FILES = ['versions.tf', 'main.tf', 'outputs.tf'];

/**
 * Writes any stack's Terraform JSON in one format, and removes our files of the other, which would
 * define it twice. As HCL, a block whose form only its provider knows goes in `main.tf.json`.
 */
export function writeStack(folder: string, json: TerraformJson, format: Format): string[] {
  requireOwn(folder, STACK_FILES);
  const hclFiles = writeOwnFiles(folder, format === 'hcl' ? renderHcl(json) : {}, HCL_FILES);
  const jsonFile = join(folder, JSON_FILE);
  if (format === 'hcl') {
    rmSync(jsonFile, { force: true });
    return hclFiles;
  }
  writeJson(jsonFile, json);
  return [jsonFile];
}
