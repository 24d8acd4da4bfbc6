// What goes wrong between a running job and its bucket: mounts, checkpoints and the network.
import { sign, type Signs, status } from './sign.js';

const TOO_MANY = 'toomanyopenfiles';
const SERVER_ERROR =
  '(?:internalservererror|internalerror|backenderror|badgateway|serviceunavailable|gatewaytime-?out)';

export const JOB_SIGNS = {
  'fuse-mount': [
    sign(
      { situation: 'no-sidecar' },
      /failedtofindthesidecarcontainer|webhookfailedtoinjectthesidecar/,
    ),
    sign({ situation: 'no-csi-driver' }, /drivernamegcsfuse\.csi\.storage\.gke\.ionotfound/),
    sign(
      { situation: 'mount-died' },
      /(?:sidecarcontainer(?:failedwitherror:|terminateddueto)|gcsfuseexitedwitherror:)(?:signal:killed|oomkilled)/,
      /gke-gcsfuse-sidecar.{0,60}?(?:oomkilled|exceededitslocalephemeral)/,
    ),
    // A socket says this too, but names no path.
    sign(
      { strength: 'implied', needs: 'no-other-service', situation: 'mount-died' },
      /(?:transportendpointisnotconnected|softwarecausedconnectionabort)(?=:["']\/|;[a-z]{4,8}\/)/,
      /transportendpointisnotconnected(?<=\/[\w.-]{1,100}\/?["']?[:;].{31})/,
    ),
    sign(
      { strength: 'step' },
      /errorwhilemountinggcsfuse|mountwithargs:|gcsfuseexitedwitherror|gcsfuse:(?:command)?notfound/,
      /thesidecarcontainer(?:failedwitherror|terminateddueto)|gcsfuse(?:mount)?failed/,
      /failedforvolume"[^"]{0,60}gcs[^"]{0,60}":rpcerror:code=(?!aborted)/,
    ),
  ],
  // A rename opens no file, so only gcsfuse answers one this way.
  'fuse-rename': [
    sign(
      {},
      /toomanyobjectstoberenamed/,
      `${TOO_MANY}:'[^']{1,400}'->'|${TOO_MANY},rename'`,
      `(?:cannotmove|(?:failedto|error:?|:)rename)[^:]{1,600}:${TOO_MANY}`,
      // TensorFlow names only the source: a folder that is renamed once it is whole.
      `(?:[./]incomplete|[._-]te?mp)[\\w.-]{0,60}/?;${TOO_MANY}`,
    ),
  ],
  'incomplete-checkpoint': [
    sign(
      { place: 'follows', isProse: true },
      /foundincompletecheckpointat(?:gs:\/\/)?|checkpoint(?:at)?gs:\/\/(?=(?<path>[^:]{3,300}?)is(?:incomplete|notfinalized))/,
    ),
    sign(
      { strength: 'implied' },
      /(?:missing|no|(?:doesnot|\)to)contain(?:the|a)?)["'`]?commit_success\.txt/,
      /foundinthecheckpoint,butitisatemporaryitem/,
    ),
  ],
  'unshared-directory': [
    sign(
      {},
      /timedoutwaitingfor[a-z_]{0,30}directorycreation:(?!gs:)/,
      /unabletosetupclusterstorage.{0,300}?storage_filesystem='local'/,
      // Another host has already renamed or removed what this one is writing to.
      /error(?:opening|writing|reading).{0,200}?localfile"[^"]{1,400}-tmp[^"/]{0,20}\/ocdbt\.process_[1-9]/,
    ),
  ],
  'rate-limited': [
    sign(
      { place: /(?:the|changing)(?:object|bucket)(?!exceed)/g },
      /exceed(?:ed|s)theratelimit(?:for(?:object|bucket|creating)|\.pleasereduce)/,
      /rateofchangerequeststothe(?:object|bucket)|tooquickly,pleaseslowdown/,
    ),
    sign(
      { strength: 'implied', needs: 'storage' },
      /ratelimitexceeded|<code>slowdown<|reduceyourrequestrate|egressbandwidth/,
    ),
    sign({ strength: 'status', needs: 'storage' }, status('429', 'toomanyrequests')),
  ],
  'cannot-connect': [
    sign(
      { strength: 'implied', needs: 'named-storage', situation: 'certificates' },
      /problemwiththesslcacert|errorsettingcertificate|certificate_?verify_?failed|sslcertverificationerror/,
      /unabletogetlocalissuer|self-?signedcertificate|certificatesignedbyunknownauthority/,
      /sslpeercertificate|pkixpathbuildingfailed|curlerror\[(?:60|77)\]/,
    ),
    sign(
      { strength: 'implied', needs: 'named-storage' },
      /(?:couldnot|couldn't|failedto|cannot|unableto)(?:resolve(?:host|proxy|')|connectto|establishanewconnection)/,
      /nameorservicenotknown|failureinnameresolution|nodenamenorservname|nosuchhost|getaddrinfo|unknownhostexception|unabletofindtheserverat|dnsresolutionfailed/,
      /proxyerror(?::|\(['"])|proxyconnecttcp|tunnelconnectionfailed|connecttunnelfailed|clienthttpproxyerror/,
    ),
    sign(
      { strength: 'status', needs: 'named-storage' },
      /connection(?:refused|reset|aborted|timedout|timeout)|(?:connect|read|operation|handshake|i\/o)time(?:d)?out|econn(?:reset|refused)/,
      /networkisunreachable|noroutetohost|serverdisconnected|ssl(?:eof)?error|curlerror\[|libcurlcode[1-9]\d?|hasbeenstuckat\d/,
    ),
  ],
  'service-error': [
    sign(
      { strength: 'implied', needs: 'storage' },
      /weencounteredaninternalerror|serviceiscurrentlyunavailable|["':]backenderror|<code>internalerror</,
    ),
    sign({ strength: 'status', needs: 'storage' }, status('50[0234]', SERVER_ERROR)),
  ],
} satisfies Signs;
