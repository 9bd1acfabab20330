// Small charts.

function range(values) {
  const widen = ([low, high], value) => [Math.min(low, value), Math.max(high, value)];
  return values.reduce(widen, [Infinity, -Infinity]);
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least);
}

// An axis over `values`, widened to round numbers.
function axis(values, leastSpan) {
  const [low, high] = range(values);
  const step = roundStep(Math.max(high - low, leastSpan) / 3);
  const from = Math.floor(low / step) * step;
  return steppedAxis(from, Math.max(Math.ceil(high / step) * step, from + step), step);
}

function steppedAxis(from, to, step, label = (value) => +value.toPrecision(6)) {
  const ticks = [];
  for (let i = Math.ceil(from / step - 1e-9); i * step <= to + 1e-9; i++) ticks.push([i * step, label(i * step)]);
  return { from, to, ticks };
}

// Labels are placed in percent and the plot is stretched, so a chart fits any width, on screen or on paper.
// `series` are [line or dots, class, points in the axes' units].
function chart(holder, x, y, series) {
  const share = ({ from, to }, value) => (100 * (value - from)) / (to - from);
  const labels = y.ticks.flatMap(([value, label]) => {
    const at = `${100 - share(y, value)}%`;
    const grid = svg("line", { class: "grid", x2: "100%", y1: at, y2: at });
    return [grid, svg("text", { x: -7, y: at, dy: 4, "text-anchor": "end" }, label)];
  });
  for (const [value, label] of x.ticks) {
    labels.push(svg("text", { x: `${share(x, value)}%`, y: "100%", dy: 17, "text-anchor": "middle" }, label));
  }
  const place = ([a, b]) => [share(x, a), 100 - share(y, b)];
  const shapes = series.map(([draw, kind, points]) => draw(kind, known(points).map(place)));
  const plot = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, ...shapes);
  holder.replaceChildren(svg("svg", {}, ...labels, plot));
}

const noChart = (holder, why) => holder.replaceChildren(html("p", why));
