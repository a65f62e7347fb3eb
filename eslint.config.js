import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', '.tap', '.tools'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked, typescript.configs.strict],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
