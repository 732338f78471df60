// The small functions that an app calls for each title that it shows.

const GENRES = ['drama', 'comedy', 'news', 'sport'];

const capitalize = (word) => word.charAt(0).toUpperCase() + word.slice(1);

export function makeRows(rows, page) {
  return Array.from({ length: rows }, (_, row) =>
    Array.from({ length: 20 }, (_, place) => {
      const id = page + row * 20 + place;
      return { id, name: `title ${id}`, genre: GENRES[id % 4], minutes: 20 + (id % 130) };
    }),
  );
}

export const nameOf = (title) => title.name.split(' ').map(capitalize).join(' ');

export function detailsOf({ genre, minutes }) {
  return `${capitalize(genre)}, ${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A fixed amount of work, for the benchmark. */
export function sum(steps) {
  let total = 1;
  for (let row = 0; row < steps / 1000; row++) {
    for (let step = 0; step < 1000; step++) total = (total * 31 + step) % 1000003;
  }
  return total;
}
