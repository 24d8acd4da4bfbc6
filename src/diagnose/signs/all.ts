import type { Cause } from '../advice/causes.js';
import { CLIENT_SIGNS } from './clients.js';
import { CREDENTIAL_SIGNS } from './credentials.js';
import { JOB_SIGNS } from './jobs.js';
import { PATH_SIGNS } from './paths.js';
import { REFUSAL_SIGNS } from './refusals.js';
import { SETTING_SIGNS } from './settings.js';
import type { Sign } from './sign.js';

export const SIGNS: Record<Exclude<Cause, 'unrelated'>, readonly Sign[]> = {
  ...CREDENTIAL_SIGNS,
  ...PATH_SIGNS,
  ...SETTING_SIGNS,
  ...REFUSAL_SIGNS,
  ...JOB_SIGNS,
  ...CLIENT_SIGNS,
};
