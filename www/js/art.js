// Paints a 16:9 landscape out of CSS gradients, so that the demo needs no image files.

/**
 * @param {number} seed The same seed gives the same picture.
 * @returns {string} A value for the `background` property.
 */
export function landscape(seed) {
  // Zenith, horizon, sun, and the hue of the land.
  /** @type {Array<[string, string, string, number]>} */
  var PALETTES = [
    ['#3b1d6e', '#ff8a5c', '#ffe9b8', 290],
    ['#06304d', '#4fd1c5', '#eafff7', 200],
    ['#7a1f3d', '#ffb454', '#fff4d1', 350],
    ['#10164a', '#7f8cff', '#f1f0ff', 235],
    ['#14514a', '#d9e86c', '#fffde3', 165],
    ['#2b1055', '#f472b6', '#ffe4f1', 270],
    ['#1e5aa8', '#ffd9a8', '#ffffff', 215],
  ];
  var palette = PALETTES[seed % PALETTES.length];
  var state = (seed + 1) * 7919;
  /** @type {string[]} Nearest first, as CSS stacks them. */
  var layers = [];

  /** @type {(low: number, high: number) => number} */
  function between(low, high) {
    state = (state * 16807) % 2147483647;
    return Math.round(low + ((high - low) * state) / 2147483647);
  }

  /**
   * Colour stops for a shape that ends at `edge` percent. It fades to its own colour, because
   * old WebKit blends `transparent` as black and would draw a dark rim.
   * @type {(lightness: number, edge: number, blur: number) => string}
   */
  function land(lightness, edge, blur) {
    var colour = 'hsla(' + palette[3] + ',45%,' + lightness + '%,';
    return colour + '1) ' + (edge - blur) + '%,' + colour + '0) ' + (edge + blur) + '%';
  }

  /**
   * Stands a gradient on the bottom edge. A percentage position is a share of the spare width, not of the whole.
   * @type {(gradient: string, left: number, width: number, height: number) => void}
   */
  function stand(gradient, left, width, height) {
    layers.push(
      gradient +
        ' ' +
        (100 * left) / (100 - width) +
        '% 100%/' +
        width +
        '% ' +
        height +
        '% no-repeat'
    );
  }

  /**
   * WebKit 538 gives a layer without a size the size of an earlier one.
   * @param {string} gradient
   */
  function fill(gradient) {
    layers.push(gradient + ' 0 0/100% 100% no-repeat');
  }

  /** @param {number} depth From 0, the nearest, to 2. */
  function hills(depth) {
    // The top of a circle that is centred far below the picture: WebKit 538 cannot draw an ellipse.
    var centre = ((depth + seed) % 2 ? between(5, 25) : between(75, 95)) + '% 300%';
    var edge = (200 + between(24, 30) + depth * 13) / 3;
    fill(
      'radial-gradient(circle farthest-side at ' +
        centre +
        ',' +
        land(11 + depth * 11, edge, 0.1) +
        ')'
    );
  }

  /** @param {number} depth */
  function peaks(depth) {
    for (var x = between(0, 25); x < 110; x += between(38, 55)) {
      var half = between(26, 34);
      var height = between(32, 44) + depth * 11;
      stand(
        'linear-gradient(to top right,' + land(10 + depth * 11, 50, 0.3) + ')',
        x - 0.5,
        half,
        height
      );
      stand(
        'linear-gradient(to top left,' + land(16 + depth * 12, 50, 0.3) + ')',
        x - half,
        half,
        height
      );
    }
  }

  /** @param {number} depth */
  function towers(depth) {
    var colour = 'hsl(' + palette[3] + ',45%,' + (11 + depth * 12) + '%)';
    for (var x = between(-4, 2); x < 100; x += between(9, 14)) {
      stand(
        'linear-gradient(' + colour + ',' + colour + ')',
        x,
        between(7, 12),
        between(14, 36) + depth * 12
      );
    }
  }

  [0, 1, 2].forEach([peaks, hills, towers, hills, peaks][seed % 5]);
  var sun = ' at ' + between(34, 48) + '% ' + between(38, 48) + '%,';
  fill(
    'radial-gradient(27% 48%' +
      sun +
      palette[2] +
      ' 29.6%,rgba(255,255,255,0.28) 30.4%,rgba(255,255,255,0))'
  );
  fill('linear-gradient(' + palette[0] + ',' + palette[1] + ' 72%)');
  return layers.join(',');
}
