/** Puts each member in at most one group, and answers in both directions without a search. */
export class Grouping {
  readonly #groups = new Map<string, string>();
  readonly #members = new Map<string, Set<string>>();

  groupOf(member: string): string | undefined {
    return this.#groups.get(member);
  }

  membersOf(group: string): string[] {
    return [...(this.#members.get(group) ?? [])];
  }

  set(member: string, group: string | undefined): void {
    const before = this.#groups.get(member);
    if (before === group) return;
    if (before !== undefined) {
      const others = this.#members.get(before);
      if (others?.delete(member) && others.size === 0) this.#members.delete(before);
      this.#groups.delete(member);
    }
    if (group === undefined) return;
    this.#groups.set(member, group);
    this.#members.set(group, (this.#members.get(group) ?? new Set()).add(member));
  }
}
