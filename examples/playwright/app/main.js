const CARDS = 8;

const options = {
  app: { name: 'budget-example', version: '1.0.0' },
  sink: (summary) => console.log(summary),
  context: { screen: 'launch' },
};
// All that the app knows of the test, which puts a recorder on the page before the app loads.
const probe = window.recorder
  ? window.recorder.start(Loopscope.start, options)
  : Loopscope.start(options);

let first = 0;

function drawRail() {
  const cards = Array.from({ length: CARDS }, (_, index) => {
    const card = document.createElement('li');
    card.textContent = `Title ${first + index + 1}`;
    return card;
  });
  document.getElementById('rail').replaceChildren(...cards);
}

document.addEventListener('keydown', (event) => {
  if (event.key !== 'ArrowRight') return;
  first++;
  drawRail();
});

probe.setContext({ screen: 'home' });
drawRail();
