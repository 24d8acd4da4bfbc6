// Failures to get a token, or to have one accepted.
import { QUOTE, sign, type Signs, status } from './sign.js';

const TOKEN_PERMISSION = String.raw`(?<permission>iam\.serviceaccounts\.getaccesstoken)`;
/** Names the permission, if the error goes on to. */
export const TOKEN_REFUSAL = `(?:.{0,400}?${TOKEN_PERMISSION})?`;

export const CREDENTIAL_SIGNS = {
  'anonymous-caller': [
    sign({}, /attemptingtoaccessprotecteddatawithnoconfiguredcredentials/),
    sign(
      { needs: 'no-other-service' },
      /couldnot(?:find|loadthe)defaultcredentials|couldnotautomaticallydeterminecredentials/,
      /defaultcredentials(?:werenotfound|arenotavailable)|defaultcredentialserror:|nocredentialsloaded/,
      /donotcurrentlyhaveanactiveaccountselected|missingrequiredauthenticationcredential/,
      /fromthegooglecomputeenginemetadataservice|errorgettingaccesstokenfrommetadataserver/,
      /getsecurityaccesstokenfromcomputeenginemetadata/,
      /neither`credentials`nor`access_token`wasset|anonymouscredentialscannotberefreshed/,
      /tosetupapplicationdefaultcredentials|couldnotconstructapplicationdefaultcredentials/,
    ),
    // Clients ask the metadata server last, when they have found no other credentials.
    sign(
      { needs: 'storage' },
      /couldnotreachmetadataservice|resolvehost[:']metadata|metadata:gcemetadata["'][^"']{0,100}["']notdefined/,
      /(?:error|fail(?:ed|ure)|cannot|unable)[^/]{0,200}\/\/[a-z0-9.:]{8,30}\/computemetadata\/v1\/instance\/service-accounts/,
    ),
    sign(
      { strength: 'implied', needs: 'storage' },
      /anonymouscaller|loginrequired|couldnotcreateaoauth2accesstoken|credentialserror\{/,
    ),
    sign({ strength: 'status', needs: 'storage' }, status('401', 'unauthorized')),
    sign(
      { strength: 'warning' },
      /googleauthenticationbearertokenfailed|computeenginemetadataserverunavailable/,
    ),
  ],
  'expired-credentials': [
    sign(
      { needs: 'google' },
      /invalid_grant|invalid_rapt|invalidjwtsignature|tokenhasbeenexpiredorrevoked/,
      /invalidauthenticationcredentials|access_token_expired|tokenexpiredandrefreshtoken/,
      /necessaryfieldsneed(?:ed)?torefresh|(?:invalid|deleted|disabled|unauthorized)_client/,
    ),
    sign(
      { needs: 'no-other-service' },
      /reauthentication(?:isneeded|required|failed)|problemrefreshingyourcurrentauthtokens/,
      /credentialsareinvalid\.pleaserun|(?:error401:|401|autherror:)invalidcredentials/,
      /reason["']?:["']autherror|activeaccount\[[^\]]{3,100}\]doesnothaveanyvalidcredentials/,
    ),
    sign(
      { needs: 'storage' },
      /invalidcredentials|<code>expiredtoken<|(?:provided|access)token(?:has|is)?expired/,
    ),
  ],
  'sign-in-failed': [
    sign(
      { needs: 'no-other-service' },
      /credentialpropagationwasunsuccessful|failedtofetchusercredentials/,
      /authorizationerror:(?:errorfetchingcredentials|invalidserviceaccountkey)/,
      /google\.colab\.authisunsupported|nomodulenamed'google\.colab'(?<=colabimportauth.{0,300})/,
    ),
    sign(
      { strength: 'decisive' },
      /\(gcloud\.auth\.(?:application-default\.)?(?:login|activate-service-account)\)/,
      /therewasaproblemwithwebauthentication|cloud-platformscopeisrequiredbutnotconsented/,
    ),
    sign(
      { situation: 'kaggle-not-linked' },
      /label__gcloud_sdk_auth__|runtimeerror:turnoninternet,andlinkyourgoogleaccount/,
    ),
    // A traceback that runs through the sign-in itself.
    sign(
      { strength: 'step', situation: 'kaggle-not-linked' },
      /kaggle_secrets\.py.{0,40}?in(?:usersecretsclient\.)?get_gcloud_credential/,
    ),
    sign(
      { strength: 'step' },
      /(?:colab\/auth|gcs_config\/__init__)\.py.{0,40}?in(?:authenticate_|configure_gcs)/,
    ),
  ],
  'workload-identity': [
    sign(
      { strength: 'decisive', situation: 'no-workload-identity' },
      /workloadidentity(?:federation)?isnotenabled/,
    ),
    sign(
      { strength: 'decisive', needs: 'no-other-service' },
      `unabletogenerate(?:access)?token;iamreturned${TOKEN_REFUSAL}`,
      /annotatedserviceaccountmustbeinformat|gkemetadataserverencounteredanerror/,
    ),
    sign(
      { strength: 'decisive' },
      `(?:storageservicemanagerfailedtosetupservice|(?:identitybinding|gcpserviceaccount|k8sserviceaccount)tokenfetcherror)${TOKEN_REFUSAL}`,
    ),
    sign({ needs: 'no-other-service' }, `permission${QUOTE}${TOKEN_PERMISSION}${QUOTE}denied`),
    sign(
      { needs: 'storage' },
      /sts\.googleapis\.com\/v1\/token|rejectedbytheattributecondition|unabletoretrieveidentitypoolsubjecttoken/,
    ),
  ],
  'insufficient-scopes': [
    sign({}, /providedscope\(s\)arenotauthorized|insufficientoauth2scopetoperform/),
    sign(
      { needs: 'no-other-service' },
      /insufficientauthenticationscopes|access_token_scope_insufficient/,
      /insufficientpermissions?[,:]insufficientpermission/,
    ),
    sign({ needs: 'storage', wholeWords: true }, /insufficientpermission|insufficient_scope/),
    // The JSON API names the permission when IAM refuses. Only the XML API says this for both.
    sign(
      { strength: 'implied', needs: 'storage', situation: 'bare-denial' },
      /(?:403:?|["']message["']:["'])accessdenied\.|accessdenied\.,403/,
    ),
    sign(
      { strength: 'implied', needs: 'no-other-service', situation: 'bare-denial' },
      /googleapi:error403:accessdenied\./,
    ),
  ],
} satisfies Signs;
