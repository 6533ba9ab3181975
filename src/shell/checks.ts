// Tells a run of tests or a build from other commands. Installs, linters and formatters are neither.
import { programName, splitArguments } from './words.ts';

const CHECKER =
  /^(pytest|py\.test|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|bats|ctest|tsc|mypy|pyright|ninja|webpack|xcodebuild|gcc|g\+\+|clang|clang\+\+|rustc|javac)$/;
const TASK_RUNNER =
  /^(npm|pnpm|yarn|bun|deno|cargo|go|make|just|task|dotnet|mix|mvnw?|gradlew?|sbt|swift|zig|rake|rails|bazel|turbo|nx|vite|next|playwright|cmake|meson|composer|flutter|dart|artisan|manage\.py|django-admin)$/;
const CHECK_TASK = /^(--build|t|(test|tests|nextest|spec|e2e|build|compile|check|typecheck|verify|package)([:_-].*)?)$/;
const INSTALLS = /^(install|i|add|remove|uninstall|get|view|info|new|init|create|help)$/;
/** These run the program that their next word names. */
const LAUNCHER = /^(npx|bunx|pnpm|yarn|uv|uvx|poetry|pipenv|bundle|python[\d.]*|node|tsx|ruby|php|(ba|z|da)?sh)$/;
/** `test.sh`, `run_tests`, `test_cart.py`, `cart.test.js`, `build.sh`; but not the shell's own `test`. */
const CHECK_SCRIPT = /^(?!test$)((run[_-]?)?(tests?|build|check)([_-][\w-]+)?(\.\w+)?|.+[._-](tests?|spec)\.\w+)$/;
const CONTAINER_VALUED = 'e env env-file v volume w workdir u user p publish name network platform'.split(' ');

export function isCheck(program: string, args: readonly string[]): boolean {
  if (args.some((word) => /^(--version|--help|--collect-only|--listTests)$/.test(word))) return false;
  if (CHECKER.test(program) || CHECK_SCRIPT.test(program) || (program === 'node' && args.includes('--test')))
    return true;
  if (/^(docker|podman)(-compose)?$/.test(program)) return isCheckInContainer(args);
  const [first, ...rest] = args.filter((word) => !/^(-|(run|exec|x)$)/.test(word));
  if (TASK_RUNNER.test(program) && !INSTALLS.test(first ?? '')) {
    if (args.slice(0, 5).some((word) => CHECK_TASK.test(word))) return true;
    if (program === 'make' && (first ?? 'all') === 'all') return true;
  }
  return LAUNCHER.test(program) && first !== undefined && !/\s/.test(first) && isCheck(programName(first), rest);
}

/** `run` and `exec` take options, then the container's name, then a command. */
function isCheckInContainer(args: readonly string[]): boolean {
  const verb = args.findIndex((word) => word === 'run' || word === 'exec');
  const words = verb < 0 ? [] : args.slice(verb + 1).map((text) => ({ text, known: true }));
  const [, program, ...rest] = splitArguments(words, CONTAINER_VALUED, true).operands.map(({ text }) => text);
  return program !== undefined && isCheck(programName(program), rest);
}
