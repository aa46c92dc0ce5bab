// The reader's place in a page, kept across a change of language. Every language has the same blocks and folds.
import { carryPlace } from "./language.js";

const BLOCKS = "section, h1, h2, h3, h4, h5, h6, p, pre, dt, tr, figure, div.math, svg.ln-map, .ln-task";
/** How far down the window the reader is taken to be looking. */
const LINE = 0.35;

const allBlocks = () => [...document.querySelectorAll(`article :is(${BLOCKS}):not(figure *, .ln-task *)`)];
const allFolds = () => [...document.querySelectorAll("article details")];

/** An id that starts "at-" is made from a passage's words. @param {Element} block */
const isLandmark = ({ id }) => Boolean(id) && !id.startsWith("at-");

/** The last landmark, how many blocks further the reader is, how far through that one, and the open folds. */
function placeNow() {
  const blocks = allBlocks(), line = LINE * innerHeight;
  const k = blocks.findIndex((block) =>
    !block.matches("section") && !block.closest("details:not([open]) > :not(summary)") &&
    block.getBoundingClientRect().bottom > line
  );
  const from = blocks.slice(0, k + 1).findLastIndex(isLandmark);
  if (!scrollY || from < 0) return undefined;
  const { top, height } = blocks[k].getBoundingClientRect();
  const open = allFolds().flatMap((fold, i) => fold.hasAttribute("open") ? [i] : []);
  return [blocks[from].id, k - from, ((line - top) / height).toFixed(3), ...open];
}

export function keepPlace() {
  const [id, further, share, ...open] = carryPlace(placeNow) ?? [];
  if (!id) return;
  const blocks = allBlocks(), from = blocks.findIndex((block) => block.id === id), block = blocks[from + +further];
  if (from < 0 || !block) return;
  allFolds().forEach((fold, i) => open.includes(`${i}`) && fold.toggleAttribute("open", true));
  const go = () => {
    const { top, height } = block.getBoundingClientRect();
    scrollBy(0, top + Number(share) * height - LINE * innerHeight);
    return scrollY;
  };
  const landed = go();
  document.fonts.ready.then(() => requestAnimationFrame(() => scrollY === landed && go()));
}
