import { isBuiltin } from 'node:module';
import { dirname, join, relative, resolve, sep } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** For each folder of src/, the others that it may import. */
const LAYERS = {
  model: [],
  diagnose: ['model'],
  io: ['model'],
  constructs: ['model', 'io'],
  commands: ['model', 'diagnose', 'io', 'constructs'],
  cli: ['model', 'commands'],
};
const PURE = ['model', 'diagnose'];

/** Covers `import()` and `export … from` too, which no-restricted-imports would not. */
const layers = {
  create(context) {
    const layerOf = (file) => relative(join(import.meta.dirname, 'src'), file).split(sep)[0];
    const own = layerOf(context.filename);
    const objection = (name) => {
      if (name.startsWith('.')) {
        const other = layerOf(resolve(dirname(context.filename), name));
        return other !== own && !LAYERS[own]?.includes(other) && `${own}/ may not import ${other}.`;
      }
      if (/^(cdktf|@cdktf|constructs)(\/|$)/.test(name) && own !== 'constructs')
        return 'Only constructs/ imports cdktf, so that a move to its fork stays small.';
      return PURE.includes(own) && isBuiltin(name) && name !== 'node:crypto' && `${own}/ is pure.`;
    };
    return {
      'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration'({
        source,
      }) {
        const message = typeof source?.value === 'string' && objection(source.value);
        if (message) context.report({ node: source, message });
      },
    };
  },
};

export default defineConfig(
  { ignores: ['dist*', 'cdktf.out', '.tpu-bucket', '.tools'] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ['{src,stacks,scripts,bench,web}/**/*.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: ['src/*/**/*.ts'],
    plugins: { own: { rules: { layers } } },
    rules: { 'own/layers': 'error' },
  },
  {
    files: ['test/**/*.ts'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-non-null-assertion': 'off',
    },
  },
  {
    files: ['**/*.cjs'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
);
