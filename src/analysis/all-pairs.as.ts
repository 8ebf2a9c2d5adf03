// AssemblyScript, compiled by scripts/build-wasm.js and driven by all-pairs.ts, which lays out the memory.
//
// One "text" is compared with 128 "lanes" at once, each lane being one bit of a vector. Neighbouring cells of the edit
// distance table differ by +1, 0 or -1, so a difference is two vectors: `up` is set where it is 0 or more, and `down`
// where it is 0 or less. A cell then takes eight logical operations for all lanes, and none is an and-not, for which V8
// spends a second instruction. This is Myers' recurrence (1999), sliced across sequences instead of along one.

/** The differences between neighbouring positions of the lanes, in the table's current row. */
const row = memory.data(126 * 32, 64);
/** For each lane, the sum of those differences, as a signed byte. */
const totals = memory.data(128, 64);
/** The differences down a left edge that has no carry: two rows of 0 for a text's padding, then three of +1. */
const edge = memory.data(5 * 32, 64);
memory.fill(edge, 0xff, 2 * 32);
for (let at: usize = 2 * 32; at < 5 * 32; at += 32) memory.fill(edge + at, 0xff, 16);

/** A cell's side has the difference `rises` less that of the side at right angles before it. This is its `down`. */
function nextDown(up: v128, down: v128, rises: v128): v128 {
  return v128.xor(up, v128.and(down, rises));
}

/**
 * Takes three symbols of the text across part of the stripe, which is the most that the registers hold.
 * A cell "rises" when it exceeds its diagonal neighbour.
 */
function sweep(text: usize, mismatches: usize, from: usize, to: usize, left: usize, right: usize): void {
  const a = load<usize>(mismatches + 4 * load<u32>(text));
  const b = load<usize>(mismatches + 4 * load<u32>(text, 4));
  const c = load<usize>(mismatches + 4 * load<u32>(text, 8));
  let aUp = v128.load(left);
  let aDown = v128.load(left, 16);
  let bUp = v128.load(left, 32);
  let bDown = v128.load(left, 48);
  let cUp = v128.load(left, 64);
  let cDown = v128.load(left, 80);
  for (let at = from; at < to; at += 16) {
    const up = v128.load(2 * at, row);
    const down = v128.load(2 * at, row + 16);

    const aRises = v128.and(v128.and(v128.load(a + at), aUp), up);
    const aBelowUp = v128.or(aDown, aRises);
    const aBelowDown = nextDown(aUp, aDown, aRises);
    aUp = v128.or(down, aRises);
    aDown = nextDown(up, down, aRises);

    const bRises = v128.and(v128.and(v128.load(b + at), bUp), aBelowUp);
    const bBelowUp = v128.or(bDown, bRises);
    const bBelowDown = nextDown(bUp, bDown, bRises);
    bUp = v128.or(aBelowDown, bRises);
    bDown = nextDown(aBelowUp, aBelowDown, bRises);

    const cRises = v128.and(v128.and(v128.load(c + at), cUp), bBelowUp);
    v128.store(2 * at, v128.or(cDown, cRises), row);
    v128.store(2 * at, nextDown(cUp, cDown, cRises), row + 16);
    cUp = v128.or(bBelowDown, cRises);
    cDown = nextDown(bBelowUp, bBelowDown, cRises);
  }
  if (!right) return;
  v128.store(right, aUp);
  v128.store(right, aDown, 16);
  v128.store(right, bUp, 32);
  v128.store(right, bDown, 48);
  v128.store(right, cUp, 64);
  v128.store(right, cDown, 80);
}

/** Adds one bit of `up`, less that of `down`, to a counter in each half of each byte. */
function counted(counters: v128, up: v128, down: v128, bit: i32): v128 {
  const ones = i8x16.splat(0x11);
  return i8x16.sub(i8x16.add(counters, v128.and(i32x4.shr_u(up, bit), ones)), v128.and(i32x4.shr_u(down, bit), ones));
}

/** Moves four bits of each counter, less the 7 that it started from, to `totals`. Lane n is bit n/16 of byte n%16. */
function drain(counters: v128, bit: i32): void {
  const half = i8x16.sub(v128.and(counters, i8x16.splat(15)), i8x16.splat(7));
  v128.store(16 * bit, i8x16.add(v128.load(16 * bit, totals), half), totals);
}

/** Sums the last row into `totals`, leaving out the positions past each lane's end. */
function sumRow(present: usize, bytes: usize): void {
  for (let at = 0; at < 128; at += 16) v128.store(at, i8x16.splat(0), totals);
  for (let at: usize = 0; at < bytes;) {
    let a = i8x16.splat(0x77);
    let b = a;
    let c = a;
    let d = a;
    for (const end = min(bytes, at + 7 * 16); at < end; at += 16) {
      const up = v128.and(v128.load(2 * at, row), v128.load(present + at));
      const down = v128.and(v128.load(2 * at, row + 16), v128.load(present + at));
      a = counted(a, up, down, 0);
      b = counted(b, up, down, 1);
      c = counted(c, up, down, 2);
      d = counted(d, up, down, 3);
    }
    for (let bit = 0; bit < 8; bit += 4) {
      drain(i32x4.shr_u(a, bit), bit);
      drain(i32x4.shr_u(b, bit), bit + 1);
      drain(i32x4.shr_u(c, bit), bit + 2);
      drain(i32x4.shr_u(d, bit), bit + 3);
    }
  }
}

/**
 * Adds one stripe's part of the distances between a text and the lanes to both sides' sums. The text is at least as
 * long as any lane, so its length is the divisor. It is padded in front to a multiple of three with symbol 0, which
 * matches nothing and costs nothing.
 */
export function compare(
  text: usize,
  length: i32,
  weight: f64,
  carry: usize,
  mismatches: usize,
  present: usize,
  start: i32,
  width: i32,
  shortest: i32,
  longest: i32,
  laneWeights: usize,
  laneSums: usize,
  lanes: i32,
): f64 {
  for (let at = 0; at < 32 * width; at += 32) {
    v128.store(at, i32x4.splat(-1), row);
    v128.store(at, i32x4.splat(0), row + 16);
  }
  const goesOn = start + width < longest;
  for (let done = ((length + 2) % 3) - 2; done < length; done += 3, text += 12, carry += 96) {
    // A path that skips over half of a lane costs more than the text's length, so two corners of the table are left
    // out (Ukkonen, 1985). Differences of +1 stand in for them.
    const from = done - length + (shortest >> 1) - start;
    const to = min(width, done + 3 + (longest >> 1) - start);
    const left = start > 0 && from < 0 ? carry : edge + 32 * (2 + min(done, 0));
    if (from < width && to > 0) sweep(text, mismatches, 16 * max(from, 0), 16 * to, left, goesOn ? carry : 0);
  }
  sumRow(present, 16 * width);
  const corner = start ? 0 : length;
  const scale = weight / length;
  let sum: i64 = 0;
  for (let lane = 0; lane < lanes; lane++) {
    const distance = corner + load<i8>(lane, totals);
    sum += i64(distance) * load<u32>(laneWeights + 4 * lane);
    store<f64>(laneSums + 8 * lane, load<f64>(laneSums + 8 * lane) + scale * distance);
  }
  return f64(sum) / length;
}
