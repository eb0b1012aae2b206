import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const TESTS = ['**/*.test.ts'];

const boundaries = (allow) => [
  'error',
  {
    allow,
    checkDynamicDependenciesExceptions: ['@handback/*'],
    depConstraints: [
      { sourceTag: 'pure', onlyDependOnLibsWithTags: ['pure'] },
      { sourceTag: 'lib', onlyDependOnLibsWithTags: ['lib'] },
      { sourceTag: 'app', onlyDependOnLibsWithTags: ['lib'] },
      { sourceTag: 'cli', onlyDependOnLibsWithTags: ['lib', 'app'] },
      { sourceTag: 'testing', onlyDependOnLibsWithTags: ['lib', 'app'] },
    ],
  },
];

export default defineConfig(
  { ignores: ['**/dist', '.nx', 'coverage'] },
  js.configs.recommended,
  ts.configs.strict,
  {
    plugins: { '@nx': nx },
    languageOptions: { globals: { console: 'readonly', process: 'readonly' } },
    rules: {
      '@nx/enforce-module-boundaries': boundaries([]),
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      // Conversation values are records keyed by the author's names.
      '@typescript-eslint/no-dynamic-delete': 'off',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-eval': 'error',
      'no-new-func': 'error',
    },
  },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: TESTS,
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['apps/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          name: '@nestjs/common',
          importNames: ['Body', 'Param', 'Query'],
          message: 'No pipe checks these. Take them from @handback/service.',
        },
      ],
    },
  },
  {
    files: ['libs/language/**', 'libs/engine/**'],
    ignores: TESTS,
    rules: {
      'no-restricted-imports': ['error', { patterns: ['node:*', '@nestjs/*'] }],
      'no-restricted-globals': ['error', 'process', 'fetch', 'setTimeout', 'crypto'],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now' },
        { object: 'Math', property: 'random' },
      ],
    },
  },
  {
    files: TESTS,
    rules: {
      '@nx/enforce-module-boundaries': boundaries(['@handback/testing', '@handback/runtime']),
      '@typescript-eslint/no-non-null-assertion': 'off',
    },
  },
);
