// Reads a recording in JSON, and gives its frames at the pace they were recorded.
const REMEDY = "Convert it with: python examples/web/prepare.py MODEL RECORDING out.jsonl";
const LONGEST_WAIT_SECONDS = 1;

/** One frame, or {frame, time, track}, on each line or in one array. */
export async function readRecording(file) {
  const refusal = (why) =>
    new Error(`${file.name} is not a recording for this page: ${why}. ${REMEDY}`);
  const text = (await file.text()).trim();
  if (!text) throw refusal("it is empty");
  let items;
  try {
    items = JSON.parse(nullForNan(text));
  } catch {
    items = text.split("\n").flatMap((line, at) => {
      try {
        return line.trim() ? [JSON.parse(nullForNan(line))] : [];
      } catch {
        throw refusal(`line ${at + 1} is something else`);
      }
    });
  }
  if (isLine(items)) items = [items];
  if (!Array.isArray(items) || !items.length || items.some((one) => typeof one !== "object")) {
    throw refusal("it holds no list of frames");
  }
  const lines = items.map((item, number) => {
    const { frame, time, track, ...rest } = isLine(item) ? item : { frame: item };
    // Python knows more spellings. A time or a track under one of them must not be passed over.
    const [unknown] = Object.keys(rest);
    if (unknown) throw refusal(`the page knows "frame", "time" and "track", but not "${unknown}"`);
    return { frame, time, track, number, where: file.name };
  });
  return { name: file.name, lines };
}

const isLine = (item) => Object.keys(item ?? {}).some((key) => /^(frame$|track$|time)/.test(key));
// Python writes NaN, which is not JSON.
const nullForNan = (text) => text.replace(/("(?:[^"\\]|\\.)*")|NaN/g, (_, kept) => kept ?? "null");

export async function* replay({ lines }, period, speed) {
  const first = lines[0].time;
  const isTimed = typeof first === "number";
  const unit = isTimed ? unitOf(lines, period) : period;
  const format = (at) => (isTimed ? `${((at - first) * unit).toFixed(1)} s` : `frame ${at}`);
  const counts = new Map();
  let [before, due, painted] = [first ?? 0, performance.now(), performance.now()];
  for (const line of lines) {
    counts.set(line.track, (counts.get(line.track) ?? -1) + 1);
    const at = isTimed ? line.time : counts.get(line.track);
    if (at > before) {
      due += (1000 * Math.min((at - before) * unit, LONGEST_WAIT_SECONDS)) / speed();
      before = at;
    }
    // Even at full speed the page must get to paint, and to hear Stop.
    if (due > performance.now() || performance.now() > painted + 50) {
      await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
      painted = performance.now();
      due = Math.max(due, painted - 100);
    }
    yield { ...line, number: isTimed ? line.number : at, format };
  }
}

/** Seconds, or else milli-, micro- or nanoseconds. Only the pace and the captions depend on it. */
function unitOf(lines, period) {
  const steps = lines.slice(1).map(({ time }, at) => time - lines[at].time);
  const rising = steps.filter((step) => step > 0).sort((a, b) => a - b);
  const periods = (rising[rising.length >> 1] ?? period) / period;
  return 1000 ** -Math.max(Math.round(Math.log10(periods) / 3), 0);
}
