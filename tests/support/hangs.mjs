// Reads the hangs plugin's evidence.

/** Each stack of `summaries`, with its frames in place of their indexes. */
export function stacksOf(summaries) {
  return summaries.flatMap(({ plugins }) => {
    const { frames, stacks } = plugins?.hangs ?? { stacks: [] };
    return stacks.map((stack) => ({ ...stack, frames: stack.frames.map((at) => frames[at]) }));
  });
}

/** Blocked time by what `describe` makes of a stack: by default, names such as `outer > inner`. */
export function timesByStack(summaries, describe = pathOf) {
  const times = {};
  for (const stack of stacksOf(summaries)) {
    const key = describe(stack);
    times[key] = (times[key] ?? 0) + stack.blockedMs;
  }
  return times;
}

export const pathOf = ({ frames }) => frames.map(({ name }) => name).join(' > ');
export const blamedName = ({ frames, blame }) => frames[blame]?.name ?? '';
