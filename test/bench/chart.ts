import type { Speeds } from './race.ts';

const LEFT = 230;
const BAR = 14;
const LONGEST = 380;
const COLOURS = { WASM: '#2563eb', JS: '#d97706' };

/** Bars for each contest, scaled to its fastest entrant. It has its own background, so it reads on any page. */
export function chart(title: string, speeds: Speeds): string {
  const shapes = [`<text x="16" y="26" font-size="14" font-weight="600">${title}</text>`];
  let y = 44;
  for (const [contest, entrants] of Object.entries(speeds)) {
    const fastest = Math.max(...Object.values(entrants));
    shapes.push(`<text x="${LEFT - 10}" y="${y + 11}" text-anchor="end" font-weight="600">${contest}</text>`);
    for (const [entrant, speed] of Object.entries(entrants)) {
      const width = Math.max(1, Math.round((LONGEST * speed) / fastest));
      const label = `${entrant} ${Number(speed.toPrecision(speed < 100 ? 2 : 3))}`;
      shapes.push(
        `<rect x="${LEFT}" y="${y}" width="${width}" height="${BAR - 2}" rx="2" fill="${COLOURS[entrant] ?? '#94a3b8'}"/>`,
        `<text x="${LEFT + width + 6}" y="${y + 10}">${label}</text>`,
      );
      y += BAR;
    }
    y += 10;
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 ${y}" width="740" role="img" font-family="system-ui, sans-serif" font-size="11" fill="#0f172a">
<title>${title}</title>
<rect width="740" height="${y}" rx="6" fill="#fff"/>
${shapes.join('\n')}
</svg>
`;
}
