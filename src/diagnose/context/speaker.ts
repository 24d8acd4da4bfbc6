// Whose error a message is. Only the error itself counts, never what was printed around it.
import { anyOf, type Speaker } from '../signs/sign.js';
import type { Records, Span } from './records.js';

const HOST = String.raw`(?:[a-z0-9._-]{3,63}\.)?storage\.(?:googleapis|cloud\.google)\.com`;
const URL = String.raw`https?:\/\/(?:${HOST}|[a-z0-9.:-]{3,60}\/(?:upload\/|download\/)?storage\/v1)`;
const NAMED = String.raw`(?:gs:\/\/|gcs|(?:google)?cloudstorage|${URL})`;
const ACTION =
  '(?:read|writ|open|load|sav|upload|download|list|get|fetch|creat|delet|remov|copy|access|stat|find|connect|restor|renam|resum|initiat|retriev|query)';
/** A line of a Python traceback, as the interpreter, IPython and Colab's links print it. */
const IN_FRAME = String.raw`[\w/\\]{1,60}\.py(?:",line|in|:\d{1,5},?in|\]\()`;

interface Marks {
  /** Phrases that only its errors have. They count anywhere in the message's record. */
  readonly voice: RegExp;
  /** Its source files, which count in the error's traceback. */
  readonly frames: RegExp;
  /** Words that healthy output has too, so they count only on the message's own line. */
  readonly words: RegExp;
}

const STORAGE: Marks = {
  voice: anyOf(
    /gcsfs\.[a-z]{4,5}\.[a-z]{4,12}error|(?:error:gcsfs|gcsfs-_request)|\(gcloud\.(?:alpha\.|beta\.)?storage\./,
    /(?:accessdenied|service|badrequest|notfound|precondition|resumable[a-z]{6,20})exception:[45]\d\d/,
    /storage(?:exception|error)[:(]|servicestoragehasthrown|gsresponseerror|google::cloud::status|gcs(?:fuse)?error/,
    /errorexecutinganhttprequest|createresumable(?:session|upload)|(?:open|setup)bucket:|queryingcloudstoragefailed/,
    /(?:forbidden|notfounderror):b\/|<message>accessdenied\.<|doesnothavestorage\.|binstance\[|storage:(?:bucket|object)doesn/,
    /(?:with|resource")(?:module\.[^,]{1,200}?\.)?(?:data\.)?google_storage_|forstoragebucket"/,
    /atcom\.google\.cloud\.(?:storage|hadoop)|@google-cloud\/storage\/(?:build|src)|google\.apis\.storage|google::apis::storage/,
    `(?:[45]\\d\\d[a-z]{0,20}(?:get|head|post|put|patch|delete)|(?:for|to)url:?[("']?|url=(?:url\\()?["']|whenrequesting|forbidden:|notfounderror:|badrequest:)${URL}`,
    `(?:get|head|post|put|patch|delete)"${URL}[^"]{0,900}":`,
    `${URL}[^:]{0,300}curl:\\(|${HOST}\\)[^h]{0,60}connected\\.httprequestsent,awaitingresponse\\.{3}[45]`,
    `(?:host='|tohost|lookup|resolve(?:host:?)?'?|serverat|enotfound|eai_again|hostexception:)${HOST}`,
    `(?:when|while)${ACTION}[a-z]{0,30}["']?gs:\\/\\/`,
    `(?:(?:failed|unable)to|cannot|can't|couldnot|couldn't)${ACTION}[a-z]{0,30}:?["'\`]?${NAMED}`,
    `(?:error|failed|exception)(?:while|when|in)?${ACTION}t?ing(?:"[^"]{1,300}")?[a-z]{0,30}:?["'\`]?${NAMED}`,
    /bucket["']?gs:\/\/[^:/]{3,63}(?:doesnotexist|notfound)/,
  ),
  frames: anyOf(
    String.raw`(?:gcsfs|cloud[/\\]storage|resumable_media|gslib|api_lib[/\\]storage)[/\\]${IN_FRAME}`,
  ),
  words: anyOf(
    NAMED,
    HOST,
    /gsutil|gcloud\.storage|google[._/:-]{0,2}cloud[._/:-]{0,2}storage|google_storage_|go\/storage|storage\.(?:objects|buckets)\.|storage\/(?:unauthorized|v1\/b)/,
  ),
};

const GOOGLE: Marks = {
  voice:
    /googleapi:|\(gcloud\.|oauth2:|oauth2client\.|google\.auth\.exceptions|refresherror|reauthrelated|invalidjwt|errorsettingiampolicy|com\.google\.auth|google-auth-library\/build|tokenhasbeenexpiredorrevoked|developers\.google\.com\/identity/g,
  frames: anyOf(String.raw`google[/\\](?:auth|oauth2)[/\\]${IN_FRAME}`),
  words: /google|gcloud|gserviceaccount|setiampolicy/g,
};

const OTHER_SERVICE = anyOf(
  /s3a?:\/\/|s3fs|s3bucket|hostid:|s3\.|aws_|aws[a-z]|amazon|boto3|botocore|whencallingthe[a-z]{3,30}operation|<hostid>|minio|mustmatchtheregex/,
  /azure|core\.windows\.net|microsoftonline|huggingface|hf\.co|github\.com\/(?:repos|login)|api\.github|wandb(?::|\.|\/sdk)|openai|anthropic/,
  /bigquery|pubsub|firestore|spanner|secretmanager|aiplatform|generativelanguage|gspread|pydrive|gmail\.(?!com)|youtube|keycloak|spotify|supabase/,
  /(?:drive|calendar|gmail)\/v\d|drive\.mount|colab\/drive|content\/g?drive|sshfs|gluster|juicefs|blobfuse|kagglehub/,
  /(?:sheets|drive|compute|container|tpu|logging|run|vision|speech|texttospeech|translate)\.googleapis/,
  /gcloud\.(?:alpha\.|beta\.)?(?:compute|container|run|sql|projects|artifacts)|google_(?:compute|container|project|sql|cloud_run|tpu)_/,
);
/** A failed request that went somewhere else. */
const OTHER_HOST = anyOf(
  String.raw`(?:forurl:?\(?|unabletoaccess')(?!${URL})https?:\/\/(?![a-z0-9._-]{0,99}(?:google|\/computemetadata))`,
  /host='(?![a-z0-9._-]{0,99}google|127\.0\.0\.1)/,
);

export function isSpokenBy(speaker: Speaker, message: Span, records: Records): boolean {
  const record = records.recordOf(message);
  const error = records.errorOf(message);
  const line = records.lineOf(message);
  const distance = (pattern: RegExp, within: Span): number =>
    records
      .find(pattern, within)
      .filter(({ start, end }) => !records.breakBetween(start + 1, end - 1))
      .filter(({ end }) => speaker !== 'named-storage' || !isBareGcs(end, records))
      .filter(
        (span) => (span.end > line.start && span.end <= line.end) || !records.isInSuccess(span),
      )
      .reduce(
        (least, { start, end }) =>
          Math.min(least, Math.max(0, start - message.end, message.start - end)),
        Infinity,
      );
  // The largest pattern comes last, since most errors never need it compiled.
  const isWithin = (limit: number, { voice, frames, words }: Marks): boolean =>
    distance(words, line) < limit ||
    distance(frames, { start: error.start, end: message.start }) < limit ||
    distance(voice, record) < limit;
  if (records.has(OTHER_HOST, record)) return false;
  const other = distance(OTHER_SERVICE, error);
  if (other === Infinity && speaker === 'no-other-service') return true;
  if (other === Infinity && speaker === 'google' && isWithin(other, GOOGLE)) return true;
  // Another service's error often quotes the gs:// path that it was given.
  const isOthersLine = records.has(OTHER_SERVICE, line);
  return isWithin(other, STORAGE) && (!isOthersLine || records.has(STORAGE.voice, record));
}

function isBareGcs(end: number, { text }: Records): boolean {
  return text.before(end, 3) === 'gcs' && !/^(?:fs|fuse|bucket|error)/.test(text.after(end, 6));
}
