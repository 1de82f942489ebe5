// Telling whether a caller's times are seconds, as skeleton/live/time_unit.py does.
const INTERVALS = 32;
const SLOWEST_PACE = 10;
const PLAUSIBLE = 8;

export class TimeUnit {
  /** The length of one unit of the caller's clock. */
  seconds = 1;
  /** @type {number[]} */
  #intervals = [];
  #period;

  /** @param {number} period */
  constructor(period) {
    this.#period = period;
  }

  /** @param {number} interval */
  note(interval) {
    this.#intervals = [...this.#intervals, interval].slice(-INTERVALS);
    // A mean sees through bursts, and leaving out the longest sees through a pause.
    const shorter = [...this.#intervals].sort((a, b) => a - b).slice(0, -1);
    const periods = shorter.reduce((a, b) => a + b, 0) / (shorter.length || 1) / this.#period;
    if (periods <= SLOWEST_PACE) {
      this.seconds = 1;
      return;
    }
    const unit = 1000 ** -Math.round(Math.log10(Math.min(periods, 1e12)) / 3);
    const isPlausible = 1 / PLAUSIBLE <= periods * unit && periods * unit <= PLAUSIBLE;
    this.seconds = isPlausible ? unit : 1 / periods;
  }
}
