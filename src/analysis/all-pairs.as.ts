// AssemblyScript, compiled by scripts/build-wasm.js and driven by all-pairs.ts, which lays out the memory.
//
// One "text" is compared with 128 "lanes" at once, each lane being one bit of a vector. Neighbouring cells of the edit
// distance table differ by +1, 0 or -1, so a difference is two vectors, `plus` and `minus`, and a cell takes eight
// logical operations for all lanes. This is Myers' recurrence (1999), sliced across sequences instead of along one.

/** The differences between neighbouring positions of the lanes, in the table's current row. */
const row = memory.data(127 * 32, 16);
/** For each lane, the sum of those differences, as a signed byte. */
const totals = memory.data(128, 16);

/** The differences between two neighbouring rows, at the left edge of the stripe. */
function edgeOf(carry: usize, isFirstStripe: bool, plusAtStart: bool): v128 {
  return isFirstStripe ? i32x4.splat(-i32(plusAtStart)) : v128.load(carry);
}

/**
 * Runs the text down the stripe, two symbols at a time so that the processor has two chains to work on. A text of odd
 * length starts with symbol 0, which matches nothing and costs nothing.
 */
function sweep(text: usize, end: usize, mismatches: usize, carry: usize, bytes: usize, first: bool, last: bool): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    v128.store(row + 2 * at, i32x4.splat(-1));
    v128.store(row + 2 * at, i32x4.splat(0), 16);
  }
  for (; text < end; text += 8, carry += 64) {
    const upper = load<usize>(mismatches + 4 * load<u32>(text));
    const lower = load<usize>(mismatches + 4 * load<u32>(text, 4));
    let upperPlus = edgeOf(carry, first, load<u32>(text) !== 0);
    let upperMinus = edgeOf(carry + 16, first, false);
    let lowerPlus = edgeOf(carry + 32, first, true);
    let lowerMinus = edgeOf(carry + 48, first, false);
    for (let at: usize = 0; at < bytes; at += 16) {
      const plus = v128.load(2 * at, row);
      const minus = v128.load(2 * at, row + 16);

      const upperRises = v128.andnot(v128.andnot(v128.load(upper + at), minus), upperMinus);
      const middlePlus = v128.or(upperMinus, v128.andnot(upperRises, upperPlus));
      const middleMinus = v128.andnot(upperPlus, upperRises);
      upperPlus = v128.or(minus, v128.andnot(upperRises, plus));
      upperMinus = v128.andnot(plus, upperRises);

      const lowerRises = v128.andnot(v128.andnot(v128.load(lower + at), middleMinus), lowerMinus);
      v128.store(2 * at, v128.or(lowerMinus, v128.andnot(lowerRises, lowerPlus)), row);
      v128.store(2 * at, v128.andnot(lowerPlus, lowerRises), row + 16);
      lowerPlus = v128.or(middleMinus, v128.andnot(lowerRises, middlePlus));
      lowerMinus = v128.andnot(middlePlus, lowerRises);
    }
    if (last) continue;
    v128.store(carry, upperPlus);
    v128.store(carry, upperMinus, 16);
    v128.store(carry, lowerPlus, 32);
    v128.store(carry, lowerMinus, 48);
  }
}

/** Sums the last row into `totals`, leaving out the positions past each lane's end. Lane n is bit n/16 of byte n%16. */
function sumRow(present: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    v128.store(2 * at, v128.and(v128.load(2 * at, row), v128.load(present + at)), row);
    v128.store(2 * at, v128.and(v128.load(2 * at, row + 16), v128.load(present + at)), row + 16);
  }
  for (let bit = 0; bit < 8; bit++) {
    const mask = i8x16.splat(i8(1) << i8(bit));
    let total = i8x16.splat(0);
    for (let at: usize = 0; at < 2 * bytes; at += 32) {
      const plus = i8x16.eq(v128.and(v128.load(at, row), mask), mask);
      const minus = i8x16.eq(v128.and(v128.load(at, row + 16), mask), mask);
      total = i8x16.add(total, i8x16.sub(minus, plus));
    }
    v128.store(totals + 16 * bit, total);
  }
}

/**
 * Adds one stripe's part of the distances between a text and the lanes to both sides' sums. The text is at least as
 * long as any lane, so its length is the divisor.
 */
export function compare(
  text: usize,
  length: i32,
  weight: f64,
  carry: usize,
  mismatches: usize,
  present: usize,
  width: i32,
  first: bool,
  last: bool,
  laneWeights: usize,
  laneSums: usize,
  lanes: i32,
): f64 {
  sweep(text, text + 4 * (length + (length & 1)), mismatches, carry, 16 * width, first, last);
  sumRow(present, 16 * width);
  const start = first ? length : 0;
  const scale = weight / length;
  let sum: i64 = 0;
  for (let lane = 0; lane < lanes; lane++) {
    const distance = start + load<i8>(lane, totals);
    sum += i64(distance) * load<u32>(laneWeights + 4 * lane);
    store<f64>(laneSums + 8 * lane, load<f64>(laneSums + 8 * lane) + scale * distance);
  }
  return f64(sum) / length;
}
