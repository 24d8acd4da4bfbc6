// Clients that lack something they need, or that failed for a reason we don't know.
import { QUOTE, sign, type Signs } from './sign.js';

const KEY_VARIABLE = 'google_application_credentials';
const STORAGE_URL = String.raw`https?:\/\/(?:storage|www)\.googleapis\.com`;

export const CLIENT_SIGNS = {
  'no-project': [
    sign(
      { needs: 'no-other-service' },
      /projectwasnotpassedandcouldnotbedetermined|unabletodetectaprojectid|clientprojectnotset/,
      /aprojectidisrequiredforthisservice|operationthatrequiresaprojectid,withnoneconfigured/,
    ),
    sign(
      { needs: 'storage' },
      /requiredproperty\[project\]isnotcurrentlyset|project:requiredfieldisnotset|requiredparameter:project/,
    ),
  ],
  'bad-credentials-file': [
    sign(
      { strength: 'decisive', needs: 'no-other-service' },
      /defaultcredentialserror:\(?["']?(?:the)?file.{1,300}?(?:wasnotfound|isnotavalidjson|doesnothaveavalidtype)/,
      /unableto(?:decode|open|read)serviceaccountfile|serviceaccountinfowasnotintheexpectedformat/,
      /cannotopencredentialsfile|failedtoload(?:[a-z]{1,20}credentialsfrom|credentialfile)/,
      `(?:errorgetting|errorreading|unabletoreadthe)credentials?(?:file)?(?:using|fromenvironmentvariable|specifiedbythe)${KEY_VARIABLE}`,
      /thefileat.{1,300}?doesnotexist,oritisnotafile/,
    ),
    sign(
      { strength: 'decisive', needs: 'google' },
      /couldnotdeserializekeydata|nokeycouldbedetected|unabletoparsecredentials|jsoncredentials.{0,200}?arenotvalid/,
    ),
  ],
  'missing-package': [
    sign(
      { situation: 'no-storage-control' },
      `(?:cannotimportname${QUOTE}|nomodulenamed${QUOTE}google\\.cloud\\.)storage_control`,
    ),
    sign(
      {},
      /cannotimportname'storage'from'google\.cloud'|nomodulenamed'google\.cloud\.storage['.]/,
      /nomodulenamed'google(?:\.cloud)?'(?<=google\.cloudimportstorage.{0,300})/,
      /cannotfind(?:module|package)'@google-cloud\/storage'/,
    ),
  ],
  'zonal-bucket': [
    sign({}, /requiresappendableobjects|buckets?do(?:es)?notsupport(?:resumableupload|rewrite)/),
    sign({ needs: 'storage' }, /donotsupport(?:resumableupload|rewrite)/),
  ],
  'storage-unknown': [
    // These come with a 403 that no grant fixes.
    sign(
      { needs: 'storage' },
      /signaturedoesnotmatch|requesttimetooskewed|iam\.serviceaccounts\.(?:signblob|actas)/,
    ),
    sign(
      { strength: 'failure', needs: 'storage' },
      /gcsfs\.[a-z]{4,5}\.[a-z]{4,12}error|error:gcsfs/,
      // gcloud also says "The following URLs matched no objects" of a missing local file.
      // That wording is left to paths.ts, which requires a gs:// path after it.
      /error:\(gcloud\.(?:alpha\.|beta\.)?storage\.(?![a-z]{2,5}\)thefollowingurls)/,
      /(?:service|badrequest|precondition|resumable[a-z]{6,20})exception:[45]\d\d/,
      /storage\.storageexception:|genericgcserror|google::cloud::status|errorexecutinganhttprequest/,
      /queryingcloudstoragefailed|resumable_media\.common\.|storage\.exceptions\./,
      `[45]\\d\\d(?=(?:get|head|post|put|patch|delete|(?:client|server)error:[a-z]{0,30}forurl:)${STORAGE_URL})`,
    ),
    // A mount answers this whatever Cloud Storage said.
    sign(
      { strength: 'failure', place: /mountingfilesystem"/g },
      /input\/outputerror(?:(?<=(?:mountingfilesystem"|fuseops\.).{3,600})|:'\/gcs\/)/,
    ),
  ],
} satisfies Signs;
