import * as vscode from 'vscode';
import type { Line, LineKind } from './transcriptText';

const colour = (id: string): vscode.ThemeColor => new vscode.ThemeColor(id);

const STYLES: { kind: LineKind; options: vscode.DecorationRenderOptions; hover?: string }[] = [
  {
    kind: 'sent',
    options: {
      isWholeLine: true,
      color: colour('textLink.foreground'),
      backgroundColor: colour('textBlockQuote.background'),
      overviewRulerColor: colour('textLink.foreground'),
      overviewRulerLane: vscode.OverviewRulerLane.Left,
    },
  },
  { kind: 'note', options: { color: colour('descriptionForeground'), fontStyle: 'italic' } },
  { kind: 'damaged', options: { color: colour('editorWarning.foreground'), fontStyle: 'italic' } },
  { kind: 'shielded', options: {}, hover: 'Recorded under a shield. No tool serves this to an agent.' },
];

/** Colours the lines of a transcript that are not plain output. */
export class TranscriptStyles implements vscode.Disposable {
  private readonly styles = STYLES.map((style) => ({
    ...style,
    type: vscode.window.createTextEditorDecorationType(style.options),
  }));

  apply(editor: vscode.TextEditor, lines: Line[]): void {
    for (const { kind, type, hover } of this.styles) {
      const ranges = lines.flatMap((line, index) =>
        line.kind === kind ? [new vscode.Range(index, 0, index, hover ? 1 : line.text.length)] : [],
      );
      editor.setDecorations(
        type,
        ranges.map((range) => ({ range, hoverMessage: hover })),
      );
    }
  }

  dispose(): void {
    for (const { type } of this.styles) type.dispose();
  }
}
