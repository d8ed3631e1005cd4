/** Wraps `make` so that it runs on first use, and its value is kept. It keeps costly set-up out of a hook's start. */
export function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
