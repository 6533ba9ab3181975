import { describe, expect, test } from 'vitest';
import { classify } from '../../src/shell/classify.ts';
import { isWholeFile } from '../../src/shell/command.ts';
import { nameOf } from '../../src/shell/extent.ts';

// A read is `path` or `path:extent`, a change is `!path` or `!*` for any file, and `?` marks an unclear read.
function summarise(command, cwd) {
  const { category, effects, unclear } = classify(command, cwd);
  const words = effects.map(({ kind, path = '*', extent }) => {
    const name = path.replace(/^\/shop\//, '');
    if (kind === 'change') return `!${name}`;
    return isWholeFile(extent) ? name : `${name}:${nameOf(extent)}`;
  });
  return [category, ...words, ...(unclear ? ['?'] : [])];
}

const table = {
  'whole files': [
    ['cat src/cart.ts', 'read', 'src/cart.ts'],
    ['cat -n /etc/hosts', 'read', '/etc/hosts'],
    ['cat Makefile LICENSE', 'read', 'Makefile', 'LICENSE'],
    ['cat "my notes.md" \'a b\' c\\ d', 'read', 'my notes.md', 'a b', 'c d'],
    ['cat -- -odd', 'read', '-odd'],
    ['cat ./src/../go.mod 2>/dev/null', 'read', 'go.mod'],
    ['cat 首页.html', 'read', '首页.html'],
    ["cat 'app/[id]/page.tsx' app/\\[slug\\].tsx", 'read', 'app/[id]/page.tsx', 'app/[slug].tsx'],
    ['/bin/cat README', 'read', 'README'],
    ['cat ~/.zshrc', 'read', '~/.zshrc'],
    ['nl -ba src/tax.go', 'read', 'src/tax.go'],
    ['nl -b a -w 4 src/tax.go', 'read', 'src/tax.go'],
    ['less +G build.log', 'read', 'build.log'],
    ['more notes', 'read', 'notes'],
    ['bat --style plain -l rust src/lib.rs', 'read', 'src/lib.rs'],
    ['rtk read src/lib.rs', 'read', 'src/lib.rs'],
    ['awk \'{print NR": "$0}\' a.py', 'read', 'a.py'],
    ['cat < data.csv', 'read', 'data.csv'],
    ['cat a.ts # not b.ts', 'read', 'a.ts'],
    ['cat a.ts \\\n  b.ts', 'read', 'a.ts', 'b.ts'],
  ],
  'line ranges': [
    ["sed -n '1,240p' api/hub.go", 'read', 'api/hub.go:1-240'],
    ['sed -n 88p Dockerfile', 'read', 'Dockerfile:88-88'],
    ["sed -n '200,$p' a.go", 'read', 'a.go:200-end'],
    ["sed -n '1,$p' a.go", 'read', 'a.go'],
    ["sed -n '10,+5p' a.go", 'read', 'a.go:10-15'],
    ["sed -n '90,99p; 1,20p;21,30p' a.go", 'read', 'a.go:1-30,90-99'],
    ['sed -n -e 1,5p -e 9p a.go', 'read', 'a.go:1-5,9-9'],
    ["sed -ne '5,50p;20q' a.go", 'read', 'a.go:5-20'],
    ['sed 30q a.go', 'read', 'a.go:1-30'],
    ["sed '5,9!d' a.go", 'read', 'a.go:5-9'],
    ['sed -n 1,9p < a.go', 'read', 'a.go:1-9'],
    ['head a.txt', 'read', 'a.txt:1-10'],
    ['head -3 a.txt', 'read', 'a.txt:1-3'],
    ['head -n 40 a.txt b.txt', 'read', 'a.txt:1-40', 'b.txt:1-40'],
    ['head a.txt --lines=7', 'read', 'a.txt:1-7'],
    ['tail -n +50 a.txt', 'read', 'a.txt:50-end'],
    ["awk 'NR>=10 && NR<=20' a.py", 'read', 'a.py:10-20'],
    ["awk 'NR==5,NR==9 {print NR, $0}' a.py", 'read', 'a.py:5-9'],
    ['awk \'NR>10&&NR<20{printf "%d %s\\n", NR, $0} NR>20{exit}\' a.py', 'read', 'a.py:11-19'],
    ['bat -r 30:40 -r 90: a.rs', 'read', 'a.rs:30-40,90-end'],
    ['rtk read a.rs --lines 10-60', 'read', 'a.rs:10-60'],
  ],
  'parts with no line numbers': [
    [
      'tail -80 ~/Library/Application\\ Support/shop/events.log 2>&1',
      'read',
      '~/Library/Application Support/shop/events.log:last 80',
    ],
    ['tail -f -n 20 /tmp/dev.log', 'read', '/tmp/dev.log:last 20'],
    ['head -c 200 blob', 'read', 'blob:first 200 bytes'],
    ['head -n -5 a.txt', 'read', 'a.txt:first -5 lines'],
    ["sed -n '/^func Pay/,/^}/p' pay.go", 'read', 'pay.go:sed /^func Pay/,/^}/p'],
    ['sed -n "${from},${to}p" pay.go', 'read', 'pay.go:sed ${from},${to}p'],
    ['sed -n 1,9p a b', 'read', 'a:1-9 of several', 'b:1-9 of several'],
    ['rtk read a.rs --max-lines 50', 'read', 'a.rs:at most 50 lines'],
    ['wc -l < a.txt', 'read', 'a.txt:wc -l'],
  ],
  pipelines: [
    ["nl -ba core/parser.go | sed -n '76,140p'", 'read', 'core/parser.go:76-140'],
    ['cat a.txt | head -50', 'read', 'a.txt:1-50'],
    ['tail -n +100 a.txt | head -n 20', 'read', 'a.txt:100-119'],
    ['sed -n 100,200p a.txt | sed -n 91,150p', 'read', 'a.txt:190-200'],
    ['sed -n 5,9p a.txt | cat -n', 'read', 'a.txt:5-9'],
    ['head -50 a.txt | tail -10', 'read', 'a.txt:41-50'],
    ['cat package.json | jq .scripts', 'read', 'package.json:jq .scripts'],
    ['cat a.txt | grep total', 'search'],
    ['git log | head', 'git'],
    ["git show HEAD:a.ts | sed -n '1,80p'", 'git'],
    ["rg --files -g '*.md' | sed -n '1,200p'", 'search'],
    ['go test ./... -count=1 2>&1 | tail -30', 'build/test'],
    ['npm test 2>&1 | grep FAIL | head', 'build/test'],
    ['ps aux | grep node | head', 'other'],
    ['curl -s http://localhost:8080/cart | python3 -m json.tool | head -120', 'other'],
  ],
  wrappers: [
    ['bash -lc "sed -n \'1,20p\' a.ts"', 'read', 'a.ts:1-20'],
    ["/bin/zsh -l -c 'cd web && cat a.ts'", 'read', 'web/a.ts'],
    ["bash -euo pipefail -c 'cat a.ts'", 'read', 'a.ts'],
    ['rtk cat a.ts', 'read', 'a.ts'],
    ['rtk proxy sed -n 1,9p a.ts', 'read', 'a.ts:1-9'],
    ['rtk git status', 'git'],
    ['env -u PAGER LC_ALL=C cat a.ts', 'read', 'a.ts'],
    ['env -C web cat a.ts', 'read', 'web/a.ts'],
    ['sudo -u postgres cat /etc/pg.conf', 'read', '/etc/pg.conf'],
    ['timeout -k 1 5s head -1 a.ts', 'read', 'a.ts:1-1'],
    ['LANG=C TZ="$ZONE" cat a.ts', 'read', 'a.ts'],
    ['time sudo env A=1 timeout 9 rtk proxy cat a.ts', 'read', 'a.ts'],
    ['command -v cat', 'other'],
    ['npx -y vitest run', 'build/test'],
    ['uv run python -m pytest -q', 'build/test'],
    ['bash deploy.sh', 'other'],
  ],
  'lists and folders': [
    ['cd web && cat a.ts', 'read', 'web/a.ts'],
    ['cd /srv; cd api/..; cat a.ts', 'read', '/srv/a.ts'],
    ['(cd web && cat a.ts); cat a.ts', 'read', 'web/a.ts', 'a.ts'],
    ['cd web | true; cat a.ts', 'read', 'a.ts'],
    ['cd && cat a.ts', 'read', '~/a.ts'],
    [
      "sed -n '1,260p' a.go && echo '--- tests ---' && sed -n '1,90p' a_test.go",
      'read',
      'a.go:1-260',
      'a_test.go:1-90',
    ],
    ['set -e\npwd\ncat a.ts\n', 'read', 'a.ts'],
    ['if [ -f .env ]; then cat .env; fi', 'read', '.env'],
    ['rg -n "func Pay" pay.go && sed -n \'220,320p\' pay.go', 'compound', 'pay.go:220-320'],
    ['git status --short && echo --- && git diff --stat', 'git'],
    ['git status -sb && gh pr view 12', 'compound'],
    ['echo done > out.txt && cat out.txt', 'compound', '!out.txt', 'out.txt'],
    ['cat out.txt; rm out.txt', 'compound', 'out.txt', '!out.txt'],
  ],
  'unclear targets': [
    ['cat "$FILE"', 'read', '?'],
    ['cat src/*.ts', 'read', '?'],
    ['cat src/{a,b}.ts', 'read', '?'],
    ['cat $(git ls-files) a.ts', 'read', 'a.ts', '?'],
    ['cat ~deploy/.profile', 'read', '?'],
    ['for f in a b; do head -5 "$f"; done', 'read', '?'],
    ['cd "$ROOT" && cat a.ts /etc/hosts', 'read', '/etc/hosts', '?'],
    ['cd - && cat a.ts', 'read', '?'],
    ['rg -l total | xargs cat', 'read', '?'],
    ['ls | xargs -I{} head -1 {}', 'read', '?'],
    ['bash -c "cat $FILE"', 'read', '?'],
  ],
  edits: [
    ["sed -i 's/a/b/' a.ts b.ts", 'edit', '!a.ts', '!b.ts'],
    ["sed -i '' -e 's/a/b/' a.ts", 'edit', '!a.ts'],
    ["sed -Ei.bak 's/a/b/' a.ts", 'edit', '!a.ts'],
    ["perl -0pi -e 's/a/b/' a.ts", 'edit', '!a.ts'],
    ["cat > a.ts <<'EOF'\ncat b.ts\nEOF", 'edit', '!a.ts'],
    ['cat <<EOF | tee -a a.ts >/dev/null\nx\nEOF', 'edit', '!a.ts'],
    ['cat a.ts b.ts >> all.ts', 'edit', '!all.ts'],
    ["printf 'x\\ny\\n' > b.txt", 'edit', '!b.txt'],
    [
      "apply_patch <<'P'\n*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n*** End Patch\nP",
      'edit',
      '!a.ts',
      '!b.ts',
    ],
    ["python3 - <<'PY'\nPath('a.ts').write_text(text)\nPY", 'edit', '!*'],
    ['mv a.ts lib/a.ts', 'edit', '!a.ts', '!lib/a.ts'],
    ['cp /tmp/a.ts .', 'edit', '!a.ts'],
    ['mkdir -p ui && cp ../web/index.html ui/index.html', 'edit', '!ui/index.html'],
    ['gofmt -w a.go b.go', 'edit', '!a.go', '!b.go'],
    ['cd web && npm run format', 'edit', '!web'],
    ['npx prettier --check .', 'build/test'],
    ['npm test > /tmp/test.log 2>&1', 'build/test', '!/tmp/test.log'],
    ['git checkout -- a.ts', 'git', '!a.ts'],
    ['git -C web restore src', 'git', '!web/src'],
    ['git checkout main', 'git', '!*'],
    ['git checkout -b fix', 'git'],
    ['git stash list', 'git'],
    ['git reset --hard HEAD~1', 'git', '!*'],
  ],
  'no read at all': [
    ['cat <<EOF\nhello\nEOF', 'other'],
    ['cat <<< "a.ts"', 'other'],
    ['cat /dev/null', 'other'],
    ['cat a.ts > /dev/null', 'other'],
    ['echo "cat a.ts && sed -n 1p b.ts"', 'other'],
    ['git commit -m "$(cat <<\'EOF\'\nRead a.ts | head\nEOF\n)"', 'git'],
    ['n=$(tail -n1 tally.txt); echo $n', 'other'],
    ["rg -n 'cat|head' src", 'search'],
    ['grep -c total < a.ts', 'search'],
    ["find . -name '*.go' -maxdepth 2", 'search'],
    ['psql shop < dump.sql', 'other'],
    ["awk -F, '{sum += $2} END {print sum}' sales.csv", 'other'],
    ['wc -l a.txt', 'other'],
    ['nohup ./bin/shop > /tmp/dev.log 2>&1 & disown', 'other', '!/tmp/dev.log'],
    ['show() { cat a.ts; }', 'other'],
    ['cat "a.ts', 'other'],
    ['', 'other'],
    ['constructor', 'other'],
  ],
};

describe.each(Object.entries(table))('%s', (_, rows) => {
  test.each(rows)('%j', (command, ...expected) => {
    expect(summarise(command, '/shop')).toEqual(expected);
  });
});

test('with no folder, a relative path stays relative', () => {
  expect(summarise('cd web && cat ./a.ts', undefined)).toEqual(['read', 'web/a.ts']);
});

test('output is shared among the commands that print', () => {
  const { effects } = classify('cat a b && echo --- && rm c && rg x && git diff', '/shop');
  expect(effects.map(({ share }) => share)).toEqual([0.25, 0.25, undefined]);
});

test("saving a build's output is no edit, and switching branches is one", () => {
  expect(classify('make > build.log', '/shop').edits).toBe(false);
  expect(classify('git switch main', '/shop').edits).toBe(true);
});
