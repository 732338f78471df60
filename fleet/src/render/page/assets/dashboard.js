// What makes the pages more pleasant. Every one of them works without it.

/** @type {Set<string>} The starts of the suggestions that were fetched. */
const offered = new Set();

/** An address that is shared has no empty parameters. An empty `only` is a group, and stays. */
function leaveOutEmptyFields() {
  document.addEventListener(
    'formdata',
    ({ formData }) => {
      const fields = [...formData];
      for (const [name] of fields) formData.delete(name);
      for (const [name, value] of fields) {
        if (value !== '' || name === 'only') formData.append(name, value);
      }
    },
    { capture: true },
  );
}

/**
 * Adds the values of `dimension` to `list`, once. The browser searches them as the reader types.
 * @param {HTMLDataListElement} list
 * @param {string} dimension
 * @param {string} start What stands before each value in a condition, such as `model!=`.
 */
async function offerValues(list, dimension, start = '') {
  if (offered.has(start)) return;
  offered.add(start);
  const url = withoutCredentials(list.dataset.values ?? '');
  url.searchParams.set('of', dimension);
  const response = await fetch(url);
  /** @type {string[]} */
  const values = response.ok ? await response.json() : [];
  const write = (value = '') => (start ? start + value.replaceAll('*', '\\*') : value);
  list.append(...values.map((value) => new Option('', write(value))));
}

/**
 * `fetch` refuses an address with a password in it, which a page can have been opened by.
 * @param {string} address
 */
function withoutCredentials(address) {
  return Object.assign(new URL(address, location.href), { username: '', password: '' });
}

function suggestValues() {
  /** @param {Event} event */
  const suggest = ({ target }) => {
    if (!(target instanceof HTMLInputElement) || !target.list?.dataset.values) return;
    const { list, value } = target;
    if (list.dataset.of) return void offerValues(list, list.dataset.of);
    // Before a dimension is typed, it is most often a model or a version that is sought.
    const typed = /^([^=]+?)(!?=)/.exec(value);
    const names = [...list.options].map((option) => option.value);
    for (const name of typed ? [typed[1]] : ['model', 'version']) {
      const isKnown = names.some((each) => [`${name}=`, `context.${name}=`].includes(each));
      if (isKnown) offerValues(list, name, name + (typed?.[2] ?? '='));
    }
  };
  document.addEventListener('focusin', suggest);
  document.addEventListener('input', suggest);
}

/** Ticks last through paging and sorting, and stop at as many as one chart can show. */
function keepTicks() {
  const form = document.querySelector('#compare');
  if (!(form instanceof HTMLFormElement)) return;
  const update = () => {
    const ticked = new Set(new FormData(form).getAll('only').map(String));
    for (const box of form.querySelectorAll('input')) {
      box.disabled =
        box.type === 'checkbox' && !box.checked && ticked.size >= Number(form.dataset.most);
    }
    for (const link of document.querySelectorAll('#figures :is(.pager, thead) a')) {
      const [path, query] = (link.getAttribute('href') ?? '').split(/[?#]/);
      const parameters = new URLSearchParams(query);
      parameters.delete('only');
      for (const value of ticked) parameters.append('only', value);
      if (ticked.size > 0) parameters.set('by', String(new FormData(form).get('by')));
      link.setAttribute('href', `${path}?${parameters}#figures`);
    }
  };
  form.addEventListener('change', update);
}

/** On a large store the page comes before its problems do. */
async function fillInProblems() {
  const status = document.querySelector('[data-pending]');
  if (!status) return;
  try {
    const response = await fetch(withoutCredentials(status.getAttribute('data-pending') ?? ''));
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    const [waiting, found] = [document, page].map((each) => each.querySelector('#problems'));
    if (!waiting || !found) return location.reload();
    waiting.replaceWith(found);
    const explanations = [...page.querySelectorAll('.explanation')];
    found.after(...explanations.filter(({ id }) => !document.getElementById(id)));
  } catch {
    status.textContent = 'The server did not answer. Reload the page to try again.';
  }
}

/** The server cannot know under which path a proxy has put it. */
function showCollectorAddress() {
  const address = document.querySelector('#collector');
  if (address) address.textContent = withoutCredentials('v1/summaries').href;
}

leaveOutEmptyFields();
suggestValues();
keepTicks();
showCollectorAddress();
fillInProblems();
