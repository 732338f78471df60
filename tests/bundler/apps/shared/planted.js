// Four slow functions, each of a kind that checkpoints see in a different way.

export function scoreTitles(forMs) {
  let score = 1;
  for (const end = Date.now() + forMs; Date.now() < end;) {
    for (let step = 0; step < 10000; step++) score = (score * 31 + step) % 1000003;
  }
  return score;
}

export function measureRows(element, forMs) {
  let height = 0;
  for (const end = Date.now() + forMs; Date.now() < end;) {
    element.style.width = `${600 + (height % 97)}px`;
    height += element.offsetHeight + 1;
  }
  return height;
}

export function drawPosters(canvas, forMs) {
  const context = canvas.getContext('2d');
  for (const end = Date.now() + forMs; Date.now() < end;) {
    context.fillRect(0, 0, 300, 150);
    context.getImageData(0, 0, 300, 150);
  }
}

export function parseCatalog(text) {
  return JSON.parse(text);
}
