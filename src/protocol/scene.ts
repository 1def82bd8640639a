import type { Frame } from './frame';
import type { Scene, SceneCheck } from './link';

/** Which rows hold text, and what the program reports. A dialog that opens changes this, and a spinner does not. */
export function shapeOf({ rows, reports }: Frame): string {
  return [rows.map(({ text }) => (text ? '#' : '.')).join(''), ...reports.map(({ state }) => state)].join(' ');
}

export function checkOf(scene: Scene, rows: number[]): SceneCheck {
  return { foreground: scene.foreground.group, shape: shapeOf(scene), rows: rows.map((y) => [y, scene.rows[y]]) };
}
