// One line of `atlas doctor`'s report.

export interface Check {
  name: string;
  result: 'ok' | 'warn' | 'fail';
  detail: string;
}

export type Finding = Omit<Check, 'name'>;
