export const TITLES = [
  { id: '48210', name: 'Harbour Lights' },
  { id: '48377', name: 'The Long Thaw' },
  { id: '51902', name: 'Night Ferry' },
];
