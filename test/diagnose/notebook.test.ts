import { expect, it } from 'vitest';
import { diagnose } from '../../src/diagnose/diagnose.js';
import { refusal } from './reports.js';

const SIGN_IN = 'auth.authenticate_user()';
const code = (source: string, ...outputs: object[]) => ({
  cell_type: 'code',
  outputs,
  source: source.split(/(?<=\n)/),
});
const notebook = (...cells: object[]): string => JSON.stringify({ cells, nbformat: 4 }, null, 1);
const findings = (text: string): string[] =>
  diagnose(text).notebook.map(({ id, cell, line }) => `${id} ${cell}:${line}`);

const message = refusal('ada@example.com', 'storage.objects.get');
const failed = notebook(
  code(SIGN_IN, { output_type: 'stream', text: ['Read gs://harmless/x\n'] }),
  code('load()', {
    output_type: 'error',
    ename: 'OSError',
    evalue: message,
    traceback: [`\x1b[0;31m${message}`],
  }),
);
const found = {
  cause: 'missing-permission',
  principal: 'user:ada@example.com',
  bucket: 'demo-data',
};

it.each([
  ['as saved', failed],
  ['under a title', `My {draft} notebook\n\n${failed}`],
  ['cut short', failed.slice(0, failed.indexOf('"traceback"') + 25)],
])('reads the error output of a notebook %s', (_, text) => {
  expect(diagnose(text)).toMatchObject(found);
});

it("takes the path and the direction from a cell's one command", () => {
  const text = `ERROR: (gcloud.storage.cp) ${refusal('ada@example.com', 'storage.objects.get', 'the Google Cloud Storage object')}`;
  const cell = code('!gcloud storage cp a.txt gs://demo-data/b', { output_type: 'stream', text });
  expect(diagnose(notebook(cell))).toMatchObject({ ...found, level: 'writers' });
});

it('takes no error from prose or code', () => {
  const text = notebook(
    { cell_type: 'markdown', source: [message, 'COLAB_TPU_ADDR'] },
    code(`# ${message}`),
  );
  expect(diagnose(text)).toMatchObject({ cause: 'unrelated', notebook: [] });
});

it('flags code that needs changing, by cell', () => {
  const text = notebook(
    code('tpu = os.environ["COLAB_TPU_ADDR"]'),
    code('ROOT = "gs://demo-data"\nout = os.path.join(ROOT, "m.h5")'),
    code('os.path.exists(f"{ROOT}/a")'),
    code('model.save(out)'),
  );
  expect(findings(text)).toEqual([
    'colab-tpu-addr 1:1',
    'no-sign-in 2:1',
    'local-file-call 3:1',
    'hdf5 4:1',
  ]);
  expect(diagnose(text).fix).toContain('Cell 4, line 1 (`model.save(out)`): An HDF5');
});

it('names every cell, and the line within a long statement', () => {
  const lookup = "resolver = connect(\n    'grpc://' + os.environ['COLAB_TPU_ADDR'],\n)";
  const guard = "if 'COLAB_TPU_ADDR' in os.environ:\n    print('TPU')";
  expect(findings(notebook(code(guard), code(`import os\n\n${lookup}`), code(lookup)))).toEqual([
    'colab-tpu-addr 2:4',
    'colab-tpu-addr 3:2',
  ]);
});

const LOOKUP = "tpu = os.environ['COLAB_TPU_ADDR']";
const IS_SET = "'COLAB_TPU_ADDR' in os.environ";
const IS_UNSET = "'COLAB_TPU_ADDR' not in os.environ";

it.each([
  `if ${IS_SET}:\n    x = 1\n\n    ${LOOKUP}`,
  `if ${IS_SET}: ${LOOKUP}`,
  `if use_tpu and ${IS_SET}:\n    ${LOOKUP}\n    TPUClusterResolver()`,
  `if ${IS_UNSET}:\n    print('No TPU')\nelse:\n    ${LOOKUP}`,
  `if gpu:\n    pass\nelif os.getenv('COLAB_TPU_ADDR') is not None:\n    ${LOOKUP}`,
  `old = ${IS_SET}\nif old:\n    ${LOOKUP}`,
  `${LOOKUP} if ${IS_SET} else None`,
  `try:\n    ${LOOKUP}\nexcept ValueError:\n    pass\nexcept KeyError:\n    tpu = None`,
  `try:\n    ${LOOKUP}\nexcept:\n    pass`,
  "tpu = os.environ.get('COLAB_TPU_ADDR')",
  `def f():\n    '''Reads os.environ["COLAB_TPU_ADDR"].'''`,
  'TPUClusterResolver(tpu="local")',
])('leaves alone %j in a notebook that finds its TPU', (source) => {
  expect(findings(notebook(code(source), code('import jax')))).toEqual([]);
});

it.each([
  [`if ${IS_SET}:\n    TPUClusterResolver()`, 1],
  [`try:\n    ${LOOKUP}\nexcept KeyError:\n    tpu = None`, 2],
  ["tpu = os.environ.get('COLAB_TPU_ADDR')", 1],
  ["x = 1\nif os.getenv('COLAB_TPU_ADDR', ''):\n    import jax", 2],
])('finds that %j leaves the notebook with no TPU', (source, line) => {
  expect(diagnose(notebook(code(source))).notebook).toMatchObject([
    { id: 'colab-tpu-addr', line, message: expect.stringContaining('carries on without one') },
  ]);
});

it('says that a notebook was checked and is fine, but not a log', () => {
  expect(diagnose(notebook(code('x = 1'))).summary).toContain('was checked');
  expect(diagnose('x = 1\nsomething broke').summary).not.toContain('was checked');
});

it.each([
  [`if ${IS_SET}:\n    print('TPU')\n${LOOKUP}`, 'colab-tpu-addr 1:3'],
  [`if ${IS_SET}:\n    pass\nelse:\n    ${LOOKUP}`, 'colab-tpu-addr 1:4'],
  [`if use_tpu or ${IS_SET}:\n    ${LOOKUP}`, 'colab-tpu-addr 1:2'],
  [`if ${IS_UNSET}:\n    raise RuntimeError('No TPU')`, 'colab-tpu-addr 1:2'],
  [`assert ${IS_SET}, 'No TPU'`, 'colab-tpu-addr 1:1'],
  [`try:\n    ${LOOKUP}\nexcept ValueError:\n    pass`, 'colab-tpu-addr 1:2'],
  [`try:\n    ${LOOKUP}\nexcept KeyError:\n    raise SystemExit`, 'colab-tpu-addr 1:2'],
  ["url = 'grpc://' + os.getenv('COLAB_TPU_ADDR')", 'colab-tpu-addr 1:1'],
  ["print('#1', os.environ['COLAB_TPU_ADDR'])", 'colab-tpu-addr 1:1'],
  ['tpu = tf.distribute.cluster_resolver.TPUClusterResolver()', 'bare-tpu-resolver 1:1'],
  ['try:\n    TPUClusterResolver.connect()\nexcept ValueError:\n    pass', 'bare-tpu-resolver 1:2'],
])('flags %j', (source, finding) => {
  expect(findings(notebook(code(source)))).toEqual([finding]);
});

it('finds a sign-in that comes after the first read', () => {
  const path = code('ROOT = "gs://demo-data"\nprint(os.path.join(ROOT, "a"))');
  const helper = code('def load():\n    return pd.read_csv(ROOT)');
  const read = code('x = 1\ndata = tfds.load("mnist", data_dir=ROOT)');
  expect(findings(notebook(path, helper, code(SIGN_IN), read))).toEqual([]);
  const late = notebook(path, read, code(SIGN_IN));
  expect(findings(late)).toEqual(['late-sign-in 3:1']);
  expect(diagnose(late).fix).toContain('The first use is at cell 2, line 2.');
});

it("puts a missing sign-in as a possibility, with Kaggle's own first on Kaggle", () => {
  const read = code('pd.read_csv("gs://demo-data/a.csv")');
  expect(diagnose(notebook(read)).fix).toMatch(/fine if the bucket is public[^]*authenticate_user/);
  const { fix } = diagnose(JSON.stringify({ metadata: { kaggle: {} }, cells: [read] }));
  // The metadata may be left over from before the notebook moved to Colab.
  expect(fix).toMatch(/get_gcloud_credential[^]*authenticate_user/);
});

it.each([
  ['nbconvert', `# coding: utf-8\n# In[1]:\nimport os\n# In[ ]:\n\n${LOOKUP}`, '2:6'],
  ['Jupytext', `# %% [markdown]\n# ${message}\n# %%\n${LOOKUP}`, '2:4'],
  [
    'Colab',
    `"""a.ipynb\n\nAutomatically generated by Colab.\n"""\n"""It said:\nOSError: ${message}\n"""\n${LOOKUP}`,
    'null:8',
  ],
  [
    'Colab, in a timed cell',
    `"""\nAutomatically generated by Colab.\n"""\n# Commented out IPython magic to ensure Python compatibility.\n# %%time\n# ${LOOKUP}`,
    'null:6',
  ],
  ['nothing', `import os\r\n${LOOKUP}\r\n`, 'null:2'],
])('reads a script exported by %s', (_, script, place) => {
  expect(findings(script)).toEqual([`colab-tpu-addr ${place}`]);
  expect(diagnose(script).cause).toBe('unrelated');
});

it('reads an error pasted after a script', () => {
  for (const start of ['# In[1]:\n', ''])
    expect(diagnose(`${start}import os\n${message}`)).toMatchObject(found);
});

it('leaves working code alone', () => {
  const lines = [
    '# COLAB_TPU_ADDR',
    'root = "gs://demo-data"',
    'fsspec.open(os.path.join(root, "a"))',
    'open("root")',
    'model.save("m.h5")',
    'tf.io.gfile.copy("m.h5", root + "/m.h5")',
  ];
  expect(findings(notebook(code(SIGN_IN), code(lines.join('\n'))))).toEqual([]);
});

it('reads past deep nesting', () => {
  const deep = `${'['.repeat(200_000)}${']'.repeat(200_000)}`;
  expect(diagnose(failed.replace('{', `{"metadata": ${deep},`))).toMatchObject(found);
});
