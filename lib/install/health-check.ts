// One line of `atlas doctor`'s report.

export interface HealthCheck {
  name: string;
  result: 'ok' | 'warn' | 'fail';
  detail: string;
}

export type HealthResult = Omit<HealthCheck, 'name'>;

export const ok = (detail: string): HealthResult => ({ result: 'ok', detail });
export const warn = (detail: string): HealthResult => ({ result: 'warn', detail });
export const fail = (detail: string): HealthResult => ({ result: 'fail', detail });
