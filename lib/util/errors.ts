/** A failure that the user can act on. Its message names the cause and the next step. */
export class UserError extends Error {}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs an operation whose failure does not matter, and returns undefined if it throws. */
export function ignoreErrors<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

/** Returns a `catch` handler that rewords one kind of error as a `UserError`, and lets any other through. */
export function rewording(kind: new () => Error, explain: (why: string) => string): (error: unknown) => never {
  return (error) => {
    throw error instanceof kind ? new UserError(explain(error.message)) : error;
  };
}
