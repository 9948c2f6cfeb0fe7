// A carousel or a ticker puts one short text in place of another for ever. That is not content arriving.

const MAX_ROTATING_CHARS = 300;
const LEAST_OTHER_CHARS = 400;

// Where the lines start that have been replaced, and by how much all replacing has changed the text's length.
const rotatingAt = new Set();
let earlierText = "", rotatedChars = 0;

// The lines in which two texts differ, and where they start.
const difference = (one, other) => {
  const [before, after] = [one.split("\n"), other.split("\n")];
  let first = 0, start = 0;
  while (first < before.length && before[first] === after[first]) start += before[first++].length + 1;
  while (Math.min(before.length, after.length) > first && before.at(-1) === after.at(-1)) before.pop(), after.pop();
  return { start, removed: before.slice(first), added: after.slice(first) };
};

// The text's length, as if nothing in it had rotated. What replaces a sign of loading is content.
const steadyLength = (text, wasLoading) => {
  if (text !== earlierText) {
    const { start, removed, added } = difference(earlierText, text);
    const [was, is] = [removed.join("\n"), added.join("\n")];
    const isSmall = Math.max(was.length, is.length) <= MAX_ROTATING_CHARS && text.length - is.length >= LEAST_OTHER_CHARS;
    if (isSmall && !wasLoading) {
      if (was && added.length <= removed.length && !is.startsWith(was)) rotatingAt.add(start);
      if (rotatingAt.has(start)) rotatedChars += text.length - earlierText.length;
    } else if (!isSmall) {
      rotatingAt.clear();
      if (text.length - rotatedChars < LEAST_OTHER_CHARS || text.length < LEAST_OTHER_CHARS) rotatedChars = 0;
    }
    earlierText = text;
  }
  return text.length - rotatedChars;
};
