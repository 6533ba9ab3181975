// The package has no dependencies, so it must carry the licences of the libraries that are bundled into it.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const EMSCRIPTEN = [
  'Emscripten: Copyright (c) 2010-2014 Emscripten authors',
  'Parts of Emscripten: Copyright Joyent, Inc. and other Node contributors',
  'musl: Copyright © 2005-2020 Rich Felker, et al.',
];
/** Code that a package holds but gives no licence file for, mostly since it comes ready bundled. All of it is MIT. */
const UNSTATED = {
  '@secretlint/secretlint-rule-preset-recommend': [
    '@textlint/regexp-string-matcher: Copyright (c) 2018 azu',
    'escape-string-regexp: Copyright (c) Sindre Sorhus <sindresorhus@gmail.com> (https://sindresorhus.com)',
    'lodash.sortby, lodash.uniq, lodash.uniqwith: Copyright jQuery Foundation and other contributors <https://jquery.org/>',
    'Underscore.js, on which those are based: Copyright Jeremy Ashkenas, DocumentCloud and Investigative Reporters & Editors',
  ],
  '@sqlite.org/sqlite-wasm': EMSCRIPTEN,
  'yoga-layout': ['Yoga: Copyright (c) Meta Platforms, Inc. and affiliates.', ...EMSCRIPTEN],
};
const [MIT_TERMS] = /^Permission is[^]*/m.exec(readFileSync(join(import.meta.dirname, '../LICENSE'), 'utf8'));

const bundledFolders = new Set();

/** An esbuild plugin that notes each package of which some code reaches the output. */
export const noteBundledPackages = {
  name: 'note-bundled-packages',
  setup(bundler) {
    bundler.initialOptions.metafile = true;
    bundler.onEnd(({ metafile }) => {
      for (const { inputs } of Object.values(metafile?.outputs ?? {})) {
        for (const [path, { bytesInOutput }] of Object.entries(inputs)) {
          const [folder] = /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path) ?? [];
          if (folder && bytesInOutput > 0) bundledFolders.add(resolve(bundler.initialOptions.absWorkingDir, folder));
        }
      }
    });
  },
};

/** The licences of all the packages that have been noted. */
export function licencesText() {
  // Two folders can hold the same version of a package.
  const sections = new Set([...bundledFolders].map(sectionOf).toSorted((a, b) => a.localeCompare(b, 'en')));
  const opening = 'fleetwatch bundles these packages. Its own licence is in ../LICENSE.';
  return `${[opening, ...sections].join(`\n\n${'~'.repeat(80)}\n`)}\n`;
}

export function sectionOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => LICENCE_FILE.test(file))
    .map(read);
  if (UNSTATED[name]) texts.push(UNSTATED[name].join('\n'), MIT_TERMS.trim());
  if (texts.length === 0) throw new Error(`${name} has no licence file: add its notice to scripts/licences.mjs`);
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
