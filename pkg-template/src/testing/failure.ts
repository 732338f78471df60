// The error that fails a latency test.

export type BudgetErrorCode = 'invalid-budget' | 'not-measured' | 'too-few-samples' | 'over-budget';

export interface BudgetError extends Error {
  code: BudgetErrorCode;
}

export function fail(code: BudgetErrorCode, message: string): never {
  const error = new Error('Loopscope: ' + message) as BudgetError;
  error.code = code;
  throw error;
}
