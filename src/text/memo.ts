import { isSameList } from './chunks.ts';

/** Keeps the latest answer for each object, for as long as the object lives and the other arguments stay the same. */
export function memoised<Subject extends object, Rest extends unknown[], Answer>(
  compute: (subject: Subject, ...rest: Rest) => Answer,
): (subject: Subject, ...rest: Rest) => Answer {
  const kept = new WeakMap<Subject, { rest: Rest; answer: Answer }>();
  return (subject, ...rest) => {
    const last = kept.get(subject);
    if (last && isSameList(last.rest, rest)) return last.answer;
    const answer = compute(subject, ...rest);
    kept.set(subject, { rest, answer });
    return answer;
  };
}
