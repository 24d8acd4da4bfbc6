// Paths that a client can't take, or that lead nowhere.
import { QUOTE, sign, type Signs, status } from './sign.js';

/** A gs:// path, also once it has been made absolute or lost a slash as if it were a local one. */
const GS_PATH = `(?:(?:[a-z]?["'\`]{1,2}(?:[^"':]{0,100}/)?)?gs:/{1,2}|[^"':]{0,100}/gs:/(?!/))`;
const HDF5_FAILURE = `unableto(?:synchronously)?(?:open|create)file:name=${GS_PATH}`;
const STORED = '(?:files?|objects?|blobs?|checkpoints?|steps?|path|directory|folder|data(?:set)?)';
const ABSENCE = [
  `no(?:valid|matching|such)?${STORED}(?:were|was)?(?:found|match(?:ed|ing|es)?|exists?)`,
  `${STORED}(?:doesnotexist|doesn'texist|(?:was)?notfound)`,
  `(?:couldnot|couldn't|cannot|can't|unableto|failedto)find[a-z'"_.]{0,30}${STORED}`,
  `(?:thereareno|foundno)${STORED}`,
].join('|');
/** The words that lead from "no files found" to the path. Any other word starts a new thought. */
const PLACE_WORD = `at|in|for|under|basedon|the|given|specified|pattern|spec|glob|${STORED}`;
const MISSING = '(?:doesnotexist|(?:was)?notfound)';
const NAMED_BUCKET = new RegExp(`bucket["']?(?:gs://)?(?=[a-z0-9._-]{3,63}["']?${MISSING})`, 'g');

export const PATH_SIGNS = {
  'local-filesystem': [sign({}, `filesystemscheme${QUOTE}\\[local\\]`)],
  'gs-path-unsupported': [
    sign(
      { place: 'follows' },
      `filesystemscheme${QUOTE}gs${QUOTE}notimplemented(?:\\(file:${GS_PATH})?`,
      `notsupportedongcsfiles:?(?:gs://)?`,
      `unrecognizedfilesystemtypeinuri:${GS_PATH}`,
      `(?:noconnectionadapterswerefoundfor|wrongfs:|'namespace/repo_name':|incorrectpath_or_model_id:)${GS_PATH}`,
      `(?:nofileordirectoryfoundat|filenotfound:filepath=)${GS_PATH}`,
      `unabletoget(?:the)?filesystem(?:forpath|fromspecifiedpath.{0,200}?specified:)${GS_PATH}`,
      `(?:expectedalocalfilesystempath,gotauri|invalidurl|unsupported(?:path|ur[il])):${GS_PATH}`,
    ),
    sign(
      { wholeWords: true },
      `(?:nofilesystemforscheme|protocolnotknown|unknownurltype|unknownprotocol|unsupported(?:protocol|url)?(?:scheme)?):?${QUOTE}gc?s(?!://[a-z0-9])`,
      `(?:unknown|unrecogni[sz]ed|unsupported|invalid|unabletohandle|no(?:recogni[sz]ed)?)(?:file|storage|ur[il])?(?:system)?(?:(?:found|registered)?for)?(?:scheme|protocol|prefix)[:=]?${QUOTE}gc?s(?!://[a-z0-9])`,
    ),
    sign(
      {},
      `(?:scheme|protocol):?${QUOTE}gc?s(?:://)?${QUOTE}(?:is)?(?:not|un)(?:supported|implemented|found|recogni[sz]ed|registered)`,
      /"gcs(?:_grpc)?"isnotregistered/,
      /googlehadoopfsnotfound|provider"gs"not(?:installed|found)|googlehadoopfilesystemnotfound/,
      /(?:built|compiled)withoutgcs/,
    ),
    sign(
      { situation: 'no-gcsfs' },
      `gcsfs${QUOTE}(?:library|package)?isrequired|nomodulenamed${QUOTE}gcsfs`,
      /installgcsfstoaccess|missingoptionaldependency'gcsfs'|touseepath\.pathwithgs:\/\//,
      /etils\[epath\]`?packagetospecifyacachedirectory/,
    ),
    sign({ place: 'follows', situation: 'hdf5' }, `(?<!openfile\\()${HDF5_FAILURE}`),
    sign({ place: 'follows', situation: 'hdf5-read' }, `(?<=openfile\\()${HDF5_FAILURE}`),
    // Riegeli's words. It reads and writes ArrayRecord files.
    sign(
      { place: 'follows', situation: 'array-record' },
      /\(\)failed:nosuchfileordirectory;(?:opening|reading|writing)gs:\/\//,
    ),
    // pathlib drops a slash, and Orbax and tensorstore then take the path for a local one.
    sign(
      { place: 'follows', situation: 'pathlib' },
      /(?:pathshouldbeabsolute\.got|localfile"|foundin|(?:checkpoint|exist)at)(?:[^"':]{0,100}\/)?gs:\/(?!\/)/,
    ),
    sign(
      { place: 'follows', situation: 'local-file-call' },
      `(?:nosuchfileordirectory(?::|,[a-z]{4,7})|\\[errno(?:13|20|22|30)\\][a-z-]{5,25}:|syntaxisincorrect:|parentdirectory|non-existentdirectory:|cannot(?:stat|access|open)(?=["']))${GS_PATH}`,
      /filenotfound(?:error|exception):(?:\[errno2\]file(?:b')?gs:\/\/|gs:\/(?!\/))/,
      /runtimeerror:filegs:\/\/(?=[^:]{3,300}cannotbeopened)/,
      /(?:notfound:"|error:)gs:\/\/(?=[^:]{3,300}:nosuchfileordirectory)/,
    ),
  ],
  'invalid-name': [
    sign(
      { strength: 'decisive', needs: 'no-other-service' },
      /invalidbucketname(?::|inurl|\()|bucketnamesmust(?:startandend|contain|beatleast)/,
      /specifiedbucketisnotvalid\.|useofthisbucketnameisrestricted|cannotdeterminepathwithoutbucketname/,
    ),
    sign(
      {},
      /invalid(?:gcs|cloudstorage)(?:bucket|path|ur[il])|gcspathdoesn't(?:containabucketname|startwith)/,
      /ckpt_pathshouldcontainthebucketname|cloudurlschemeshouldbefollowedby|uri(?:pattern|scheme)mustbegs|isnotavalid(?:gcs|cloudstorage)(?:bucket|path|ur[il])/,
    ),
    sign(
      { needs: 'storage' },
      /invalidbucketname|isnotavalidbucketname|verifysiteordomainownership/,
    ),
  ],
  'bucket-not-found': [
    // S3 has the same sentence, without the full stop.
    sign({ needs: 'no-other-service' }, /specifiedbucketdoesnotexist\./),
    sign(
      {},
      /bucketnotfound(?:exception|error)|\]bucketdoesnotexist\.|storage:bucketdoesn'texist|bucket_not_found:/,
    ),
    // A new upload needs nothing to exist but the bucket.
    sign(
      { strength: 'implied' },
      /(?:notfounderror:|404post)(?=https?:\/\/[^/]{3,60}\/upload\/storage\/v1\/b\/(?![^:]{0,600}upload_id))/,
    ),
    sign({ place: 'follows', situation: 'fuse-bucket-url' }, /unknownbucket["']?gs:\/\//),
    sign(
      { needs: 'storage' },
      /bucket(?:doesnot|doesn't)exist|nosuchbucket|bucketnotfound|unknownbucket(?!["']?gs:)/,
    ),
    sign(
      { needs: 'storage', wholeWords: true, isProse: true, place: NAMED_BUCKET },
      `bucket["']?(?:gs://)?[a-z0-9._-]{3,63}["']?${MISSING}`,
    ),
    sign({ needs: 'storage', place: /gs:\/\//g }, /gs:\/\/[^:/]{3,63}\/?notfound:404/),
  ],
  'object-not-found': [
    // gcsfs gives the path with no scheme.
    sign(
      { strength: 'status', needs: 'storage', place: 'follows' },
      /filenotfounderror:(?:\[')?(?!b\/)(?=[a-z0-9._${}<>-]{3,63}\/)/,
    ),
    sign({ place: 'follows' }, /nosuchobject:(?:gs:\/\/|(?=[a-z0-9._-]{3,222}\/))/),
    sign(
      { place: 'follows' },
      /storage:objectdoesn'texist|storage\/object-not-found/,
      /(?:nourlsmatched|urlsmatchednoobjects(?:orfiles)?):-?gs:\/\/|oneormoreurlsmatchednoobjects/,
    ),
    sign(
      { strength: 'status', place: 'follows', isProse: true },
      /notfound(?:error|exception)?:(?:["']?gs:\/\/|(?=b\/[a-z0-9$<{]))/,
      /(?:thespecifiedpath|failedtofindanymatchingfilesfor|couldnotfinddirectory|nofilesmatchedpattern:b?'?)gs:\/\//,
      `(?:object|file|path|directory|base_path:|(?:checkpoint|metadata)at)["']?gs://(?=(?<path>[^:]{3,300}?)(?:(?:is)?${MISSING}|isexpectedtocontain))`,
      // Orbax's, which name what they looked for.
      /(?:nostructurecouldbeidentifiedforthecheckpointat|\)doesnotexistat|forrestoredoesnotexistat|subdirectorynotfoundatpath:|snapshotdoesnotexist:)gs:\/\//,
      `(?:${ABSENCE})(?:(?:${PLACE_WORD}){1,8}:?|:)${QUOTE}gs://`,
    ),
    sign(
      { strength: 'status', needs: 'storage' },
      status('404', 'notfound'),
      /notfounderror:(?=https?:)|specifiedkeydoesnotexist|nosuchobject|resolvedtonofiles/,
      /nosuchkey|status\(not_found|\[not_found\]|not_found:error(?:opening|reading)/,
    ),
  ],
} satisfies Signs;
