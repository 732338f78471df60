// Loads the engine as its JavaScript translation.
import { bind } from 'generated:glue';
import { instantiate } from 'generated:translation';
import type { Loader } from './types.js';

export const loadJs: Loader = (onLoad) => {
  const glue = bind();
  onLoad(glue.attach(instantiate(glue.imports)), 'js');
};
