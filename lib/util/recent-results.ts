const MAX_ENTRIES = 2000;
const MAX_KEY_LENGTH = 400;

/** Keeps recent results by a short key. A scan meets the same paths and commands thousands of times. */
export function recentResults<Value>(): (key: string, compute: () => Value) => Value {
  const known = new Map<string, Value>();
  return (key, compute) => {
    if (key.length > MAX_KEY_LENGTH) return compute();
    if (known.size >= MAX_ENTRIES) known.clear();
    const value = known.get(key) ?? compute();
    known.set(key, value);
    return value;
  };
}
