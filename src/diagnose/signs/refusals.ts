// Requests that were signed in and understood, and still refused.
import { TOKEN_REFUSAL } from './credentials.js';
import { QUOTE, sign, type Signs, status } from './sign.js';

const STORAGE_PERMISSION = String.raw`storage\.[a-z]{5,20}\.[a-z]{3,30}?`;
const PERMISSION = `(?<permission>${STORAGE_PERMISSION})`;
const PERMISSIONS = `(?<permission>${STORAGE_PERMISSION}(?:,${STORAGE_PERMISSION}){0,9})`;
const USE = '(?:access|read|write|list|open|upload)(?:to|from)?';
const ENABLE_LINK = String.raw`(?:.{0,200}?\/apis\/api\/(?<service>[a-z-]{3,40}\.googleapis\.com)\/)?`;

export const REFUSAL_SIGNS = {
  'vpc-service-controls': [
    sign(
      { needs: 'no-other-service' },
      /prohibitedbyorganization'?spolicy|vpcservicecontrols(?:uniqueid|["':])/,
    ),
  ],
  'requester-pays': [
    sign(
      {},
      /bucketisarequesterpays|(?<!["'])bucketisrequesterpays|requesterpaysbucketbutno|userprojectmissing/,
    ),
  ],
  'billing-disabled': [
    sign(
      { needs: 'no-other-service' },
      /billingaccountfor(?:the)?[a-z0-9-]{0,50}isdisabled|userprojectaccountproblem/,
      /resultedinanaccountproblem|code[>=]accountproblem|tobebilledhasnotconfiguredbilling/,
      /projecttobebilledisassociatedwithan?[a-z]{4,12}billingaccount/,
      /accountforthespecifiedprojecthasbeendisabled|userprojectbillingaccount[a-z0-9]{0,20}notingoodstanding/,
    ),
    sign(
      { needs: 'storage' },
      /billing(?:isdisabled|_disabled|tobeenabled|isnotenabled)|accountdisabled/,
    ),
  ],
  'retention-hold': [
    sign(
      { place: /object["']/g },
      /issubjectto(?:bucket'?sretentionpolicy|objectretention)|isunderactive[a-z-]{9,11}hold/,
    ),
    sign({ strength: 'implied' }, /retentionpolicynotmet|objectunderactivehold/),
  ],
  'kms-key-denied': [
    sign(
      { strength: 'decisive' },
      /permissiondeniedoncloudkmskey|cloudstorageserviceaccounthasbeenauthorizedtousethiskey/,
    ),
    sign(
      { strength: 'decisive', needs: 'storage' },
      /cloudkms\.cryptokeyversions\.useto(?:en|de)crypt|cloudkms(?:errorwhen|key(?:isdisabled|notfound))/,
    ),
  ],
  'api-disabled': [
    sign(
      {},
      `cloudstorage(?:json)?api(?:hasnotbeenusedinproject|isnotenabled|isdisabled)${ENABLE_LINK}`,
      /api\[storage(?:-api|-component)?\.googleapis\.com\]notenabled/,
    ),
    sign({ needs: 'storage' }, `(?<!storage|json)apihasnotbeenusedinproject${ENABLE_LINK}`),
    sign({ strength: 'implied', needs: 'storage' }, /accessnotconfigured|service_disabled/),
  ],
  'missing-permission': [
    sign(
      { strength: 'decisive', needs: 'no-other-service', situation: 'impersonation' },
      `(?:failedtoimpersonate\\[|unabletoacquireimpersonatedcredentials|impersonate:statuscode403)(?!.{0,400}hasnotbeenused)${TOKEN_REFUSAL}`,
    ),
    sign(
      { place: 'follows' },
      `doesnothave${QUOTE}${PERMISSION}${QUOTE}(?:access(?:to)?|permission)`,
    ),
    // Vertex AI checks its own account's access before a job starts.
    sign(
      { place: 'follows' },
      `doesnothave${QUOTE}\\[${PERMISSIONS}\\]${QUOTE}iampermission(?:\\(s\\)tothe[a-z]{4,9}["'\`]{1,2}(?:gs://)?)?`,
    ),
    // The usual message, cut short after the permission.
    sign(
      {},
      /doesnothave(?<permission>storage\.(?:objects|buckets)\.(?:get|list|create|delete|update))(?![a-z])/,
    ),
    sign(
      { needs: 'no-other-service' },
      /doesnothave(?<permission>serviceusage\.services\.use)access/,
    ),
    sign(
      { strength: 'implied' },
      `(?:permissions?|required|missing|lacks|needthe):?[[(]?${QUOTE}${PERMISSION}${QUOTE}[\\])]?(?:denied|permission|isrequired|on|["'\`\\]])`,
    ),
    sign(
      { strength: 'status', place: 'follows' },
      `(?:(?:doesnot|doesn't|donot)have|no)(?:permissions?|access)to(?:${USE})?(?:the)?(?:gcs|cloudstorage)?(?:bucket|path|file|directory)?${QUOTE}gs://`,
      /(?:permission|access)denied(?:error|exception)?(?::(?!\[)|to|for|on)(?:file|bucket)?["']?gs:\/\//,
      /gs:\/\/(?=[^:]{3,300}cannotbe(?:read|written)byserviceaccount)|accessdeniedexception:403/,
      /doesnothavepermissiontoaccess(?=binstance)|forbidden:(?=b\/[a-z0-9])/,
    ),
    sign(
      { strength: 'status', needs: 'storage' },
      status('403', 'forbidden'),
      /<code>accessdenied<|forbidden:(?=https?:)|permission_denied|code=permissiondenied|badcredentialsfor(?=bucket)/,
      /storage\/unauthorized|status\(permission_?denied|cloud::permissiondeniederror/,
    ),
  ],
} satisfies Signs;
