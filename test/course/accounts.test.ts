// `course.accounts`, and the warning about teams' accounts.
import { expect } from 'vitest';
import { loadConfig } from '../../src/io/config/load.js';
import { findWarnings } from '../../src/model/checks/warnings.js';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { ANN, BO, CY, writeClass } from './support.js';

const HEADER = 'Timestamp,Email Address,Your Google account';

function load(sandbox: Sandbox, keys: object) {
  writeClass(sandbox, [`${ANN},Red`, `${BO},Red`, `${CY},Blue`], keys);
  return loadConfig({ config: sandbox.path('tpu-bucket.yaml') }).deployment;
}

function accountsFrom(sandbox: Sandbox, lines: string[], keys = {}) {
  sandbox.write('form.csv', lines.join('\n'));
  return load(sandbox, { accounts: 'form.csv', ...keys }).course!.students.map(
    ({ account }) => account,
  );
}

it.for([
  ['no header or time', [`${ANN},old@example.com`, `${ANN},New@Example.com `]],
  [
    'a sorted sheet',
    [
      HEADER,
      `2027/01/12 1:00:00 PM CST,${ANN},new@example.com`,
      `2027/01/12 11:00:00 AM CST,${ANN},old@example.com`,
    ],
  ],
  [
    'the month first',
    [HEADER, `2/1/2027 9:00:00,${ANN},new@example.com`, `1/25/2027 9:00:00,${ANN},old@example.com`],
  ],
  [
    'the day first',
    [
      HEADER.replaceAll(',', ';'),
      `01.02.2027 09:00;${ANN};new@example.com`,
      `25.01.2027 09:00;${ANN};old@example.com`,
    ],
  ],
  [
    'a last answer that is no address',
    [HEADER, `,${ANN},new@example.com`, `,${ANN},new at example`],
  ],
  [
    'a stranger, and a remark',
    [
      `${HEADER},Remark`,
      `,${ANN},new@example.com,`,
      ',x@a.edu,y@example.com,ask z@a.edu',
      `,${BO},${BO},`,
    ],
  ],
  [
    'the month by name',
    [HEADER, `12 Feb 2027 9:00,${ANN},new@example.com`, `25 Jan 2027 9:00,${ANN},old@example.com`],
  ],
  ['bare logins', ['NetID,Google account', 'ann,new@example.com']],
] as [string, string[]][])('takes the latest response, with %s', ([, lines], { sandbox }) => {
  expect(accountsFrom(sandbox, lines, { domain: 'a.edu' })).toEqual([
    'new@example.com',
    undefined,
    undefined,
  ]);
});

it('lets "people" override it, and takes a form with no responses', ({ sandbox }) => {
  const people = { [ANN]: { account: 'own@example.com' } };
  const shared = [`${ANN},x@example.com`, `${BO},x@example.com`];
  expect(accountsFrom(sandbox, shared, { people })).toEqual([
    'own@example.com',
    'x@example.com',
    undefined,
  ]);
  expect(accountsFrom(sandbox, [HEADER])).toEqual([undefined, undefined, undefined]);
});

it.for([
  [
    /form.csv:2: user:x@example.com would be the account of ann@a.edu and of bo@a.edu/,
    [`${ANN},x@example.com`, `${BO},x@example.com`],
  ],
  [/would be the account of ann@a.edu and of bo@a.edu/, [`${ANN},${BO}`]],
  [/Column 2 has more of the roster's addresses/, [`x@example.com,${ANN}`]],
  [/needs two columns of addresses/, ['Email', ANN]],
  [/needs two columns of addresses/, ['']],
  [/needs two columns of addresses/, [`${ANN},${BO},x@example.com`]],
  [
    /day or the month first/,
    [HEADER, `1/2/2027 9:00,${ANN},x@example.com`, `2/1/2027 9:00,${ANN},y@example.com`],
  ],
] as [RegExp, string[]][])('refuses with %s', ([message, lines], { sandbox }) => {
  expect(() => accountsFrom(sandbox, lines)).toThrow(message);
});

it.for([
  [
    {
      Red: { writers: 'tpu-vm:987654321098' },
      Blue: { writers: '987654321098-compute@developer.gserviceaccount.com' },
    },
    /writes for "Blue", "Red"/,
  ],
  [{ Red: { writers: 'tpu-vm' } }, /course project's own account/],
  [{ Red: { writers: 'tpu-vm:987654321098' }, Blue: { writers: 'tpu-vm:987654321099' } }, /^$/],
] as const)('judges the accounts of %j', ([teams, message], { sandbox }) => {
  const { warnings } = findWarnings(load(sandbox, { teams }));
  expect(warnings.find(({ id }) => id === 'shared-team-account')?.message ?? '').toMatch(message);
});
