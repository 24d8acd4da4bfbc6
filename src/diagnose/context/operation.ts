import { anyOf } from '../signs/sign.js';
import type { Records, Span } from './records.js';

const WRITE_REQUEST = anyOf(
  /upload\/storage\/v1|uploadtype=|resumableupload|createresumable|createobject|40\d[a-z]{0,9}(?:put|delete)https?:/,
  /when(?:initiatinganupload|resumingupload|uploading|deleting|renaming|composing)|cannotbewrittenby/,
  /error(?:while)?(?:writing|uploading|saving|deleting)|(?:upload|write|save)failed|failed(?:upload|writ|sav)ing/,
  /(?:(?:failed|unable|permissions?)to|couldnot|cannot|can't)(?:upload|write|save|flush)|gcloud\.storage\.(?:rm|mv)\)/,
);
/** The functions through which clients write, as a traceback names them. */
const WRITING_FRAME =
  /in(?:[a-z]{1,30}\.)?_?(?:upload_from_|do_upload|simple_upload|initiate_upload|upload_chunk|pipe_file|put_file|recursive_create_dir|write_(?:text|bytes)|save_checkpoint)|checkpoint(?:er|_manager)\.py[",:a-z]{0,7}\d{0,5},?in(?:[a-z]{1,30}\.)?save/g;
/** gsutil and gcloud look at the destination first, so a refused upload often names a read. */
const UPLOAD_COMMAND =
  /(?:Copying file:\/\/|(?:gsutil|gcloud storage)(?: -\S+)* (?:cp|rsync|mv)(?: (?!["']?gs:)\S+){0,9} (?!["']?gs:|-)\S+ ["']?gs:\/\/)(?!.*(?:[Cc]ompleted|100%|Copying gs:|gsutil |gcloud storage ))/;
const COMMAND_ERROR = /exception:4\d\d|gcloud\.storage\.(?:cp|rsync)\)/g;

const ONLY_DIR = /only-dir|onlydir["']?:["'][a-z0-9]/g;

/** Whether the text shows a gcsfuse mount of one folder. */
export function mountsFolder(records: Records): boolean {
  return records.has(ONLY_DIR, { start: 0, end: records.text.letters.length });
}

/** Whether the request that failed was part of a write, whichever permission it was refused. */
export function isWrite(message: Span, records: Records): boolean {
  const record = records.recordOf(message);
  const traceback = { start: records.errorOf(message).start, end: message.start };
  return (
    records.has(WRITE_REQUEST, record) ||
    records.has(WRITING_FRAME, traceback) ||
    (records.has(COMMAND_ERROR, record) &&
      UPLOAD_COMMAND.test(records.text.spaced(Math.max(0, message.start - 700), message.start)))
  );
}
