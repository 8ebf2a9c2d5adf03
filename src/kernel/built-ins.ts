const arrays = ["Array", "ReadonlyArray"].map(
  (name) => `interface ${name}<T> {
    toSorted(compare?: (a: T, b: T) => number): T[];
    toReversed(): T[];
    toSpliced(start: number, deleteCount?: number, ...items: T[]): T[];
    with(index: number, value: T): T[];
  }`,
);

const sets = ["Set", "ReadonlySet"].map(
  (name) => `interface ${name}<T> {
    union<U>(other: ReadonlySet<U>): Set<T | U>;
    symmetricDifference<U>(other: ReadonlySet<U>): Set<T | U>;
    intersection(other: ReadonlySet<unknown>): Set<T>;
    difference(other: ReadonlySet<unknown>): Set<T>;
    isSubsetOf(other: ReadonlySet<unknown>): boolean;
    isSupersetOf(other: ReadonlySet<unknown>): boolean;
    isDisjointFrom(other: ReadonlySet<unknown>): boolean;
  }`,
);

/** Node has these, and tslab's TypeScript 5.0 does not know them. */
export const newerBuiltIns = `${[...arrays, ...sets].join("\n")}
  interface ArrayConstructor {
    fromAsync<T>(items: AsyncIterable<T> | Iterable<T>): Promise<Awaited<T>[]>;
  }
  interface MapConstructor {
    groupBy<K, T>(items: Iterable<T>, keyOf: (item: T, index: number) => K): Map<K, T[]>;
  }
  interface ObjectConstructor {
    groupBy<K extends PropertyKey, T>(items: Iterable<T>, keyOf: (item: T, index: number) => K): Partial<Record<K, T[]>>;
  }
  interface Map<K, V> {
    getOrInsert(key: K, value: V): V;
    getOrInsertComputed(key: K, compute: (key: K) => V): V;
  }
  interface PromiseConstructor {
    try<T>(work: () => T): Promise<Awaited<T>>;
    withResolvers<T>(): { promise: Promise<T>; resolve(value: T | PromiseLike<T>): void; reject(reason?: unknown): void };
  }
  interface RegExpConstructor {
    escape(text: string): string;
  }
  interface IterableIterator<T> {
    map<U>(change: (item: T, index: number) => U): IterableIterator<U>;
    flatMap<U>(change: (item: T, index: number) => Iterable<U>): IterableIterator<U>;
    filter(test: (item: T, index: number) => unknown): IterableIterator<T>;
    take(count: number): IterableIterator<T>;
    drop(count: number): IterableIterator<T>;
    find(test: (item: T, index: number) => unknown): T | undefined;
    some(test: (item: T, index: number) => unknown): boolean;
    every(test: (item: T, index: number) => unknown): boolean;
    reduce<U>(fold: (total: U, item: T, index: number) => U, start: U): U;
    forEach(visit: (item: T, index: number) => void): void;
    toArray(): T[];
  }`;
