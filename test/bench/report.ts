// Turns the measurements into Markdown.
const figure = (value) =>
  value === undefined ? '' : value.toLocaleString('en-US', { maximumSignificantDigits: value >= 100 ? 3 : 2 });
const times = (ratio) => `${ratio.toFixed(ratio < 1 ? 2 : ratio < 20 ? 1 : 0)}×`;

function table(title, head, rows) {
  const rule = head.map((_, column) => (column ? '--:' : '---'));
  return `### ${title}\n\n${[head, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`;
}

function speedTable(runtime, speeds) {
  const rows = Object.entries(speeds).map(([contest, { WASM, JS, ...peers }]) => [
    contest,
    figure(WASM),
    figure(JS),
    times(WASM / JS),
    Object.entries(peers)
      .map(([peer, speed]) => `${peer} ${figure(speed)} (${times(WASM / speed)})`)
      .join(', '),
  ]);
  return table(`${runtime}, in MB/s`, ['Work', 'WASM', 'JS', 'WASM ÷ JS', 'Others (WASM ÷ other)'], rows);
}

function loadTable(load) {
  const peer = load['gpt-tokenizer'];
  const share = (part, whole) => `${Math.round((100 * part) / whole)}%`;
  const rows = Object.entries(load).map(([name, { ms, mb }]) => [
    name,
    figure(ms),
    share(ms, peer.ms),
    figure(mb),
    share(mb, peer.mb),
  ]);
  return table(
    'From import to first count, in Node',
    ['Package', 'ms', 'of gpt-tokenizer', 'Peak MB', 'of gpt-tokenizer'],
    rows,
  );
}

function nextTable({ tokens, wasm, js }) {
  const row = (name, { first, cold, next }) => [name, figure(first), figure(cold), figure(next), times(cold / next)];
  const head = ['Engine', 'First in a process', 'Cold', 'Next request', 'Cold ÷ next'];
  return table(`One \`compact\` of ${figure(tokens)} tokens on average, in Node, in ms`, head, [
    row('WASM', wasm),
    row('JS', js),
  ]);
}

function bytesTable({ wasm, js }) {
  const row = (name, { bytesCold, bytesNext, roundTrip }) => [
    name,
    ...[bytesCold, bytesNext, roundTrip, bytesCold / roundTrip, bytesNext / roundTrip].map(figure),
  ];
  const head = ['Engine', 'Cold', 'Next request', 'JSON round trip', 'Cold, in round trips', 'Next, in round trips'];
  return table('The same from bytes to bytes, in Node, in ms', head, [row('WASM', wasm), row('JS', js)]);
}

function growthTable(growth) {
  const rows = growth.map(({ name, tokens, small, large, mb }) => [
    name,
    figure(tokens),
    figure(small),
    figure(large),
    times(large / small),
    figure(mb),
  ]);
  return table(
    'Ten times the input, in Node (synthetic)',
    ['Input', 'Tokens', 'A tenth, ms', 'Whole, ms', 'Ratio', 'Peak MB'],
    rows,
  );
}

function edgeTable(edge) {
  const rows = edge.map(({ size, first, later, next }) => [size, first, later, next].map(figure));
  const fits = (column) => {
    const over = edge.findIndex((row) => row[column] > 10);
    const largest = over < 0 ? edge.at(-1) : edge[over - 1];
    return largest ? `${figure(largest.size)} tokens` : 'none of these';
  };
  const head = [
    'Tokens',
    "An isolate's first request",
    'A conversation that it has not seen',
    "A conversation's next request",
  ];
  return table('`POST /v1/compact` on the deployed Worker, in workerd, in ms', head, [
    ...rows,
    ['Largest within 10 ms', fits('first'), fits('later'), fits('next')],
  ]);
}

export function report({ method, speeds, load, next, growth, edge }): string {
  return [
    method,
    ...Object.entries(speeds).map(([runtime, contests]) => speedTable(runtime, contests)),
    load && loadTable(load),
    next && nextTable(next),
    next && bytesTable(next),
    growth && growthTable(growth),
    edge?.length && edgeTable(edge),
  ]
    .filter(Boolean)
    .join('\n\n');
}
