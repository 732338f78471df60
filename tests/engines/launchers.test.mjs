// "Logs no error" means something only if every launcher would have shown one.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { ENGINES } from './engines.mjs';
import { visitOverHttp } from './visit.mjs';

for (const { name } of ENGINES) {
  it(`the ${name} launcher reports an uncaught error`, async () => {
    const { errors } = await visitOverHttp(name, 'throws.html');
    assert.equal(errors.length, 1);
    assert.match(errors[0], /planted/);
  });
}
