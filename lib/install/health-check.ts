// One line of `atlas doctor`'s report.

export interface HealthCheck {
  name: string;
  result: 'ok' | 'warn' | 'fail';
  detail: string;
}

export type HealthResult = Omit<HealthCheck, 'name'>;
