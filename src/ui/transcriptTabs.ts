import * as vscode from 'vscode';
import type { Event } from '../protocol/emitter';
import { oneLine } from '../protocol/text';
import { pickHit } from './transcriptSearch';
import { TranscriptStyles } from './transcriptStyles';
import { type Move, TranscriptTab } from './transcriptTab';

const SCHEME = 'termward-transcript';
const MOVES: Move[] = ['first', 'earlier', 'later', 'latest'];

export interface TranscriptSource {
  folderOf(id: string): string;
  nameOf(id: string): string;
  /** Fires with a terminal's id once more of its transcript is on disk. */
  onDidChange: Event<string>;
}

/** Shows transcripts in read-only editor tabs. */
export class TranscriptTabs implements vscode.Disposable {
  private readonly tabs = new Map<string, TranscriptTab>();
  private readonly styles = new TranscriptStyles();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly owned: vscode.Disposable;

  constructor(private readonly source: TranscriptSource) {
    this.owned = vscode.Disposable.from(
      this.styles,
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.textOf(uri),
      }),
      // Left to itself, VS Code folds by indentation and pins the nearest send or note to the top as a heading.
      vscode.languages.registerFoldingRangeProvider({ scheme: SCHEME }, { provideFoldingRanges: () => [] }),
      source.onDidChange((id) => this.tabsOf(id).forEach((tab) => tab.refresh())),
      vscode.window.onDidChangeVisibleTextEditors(() => this.tabs.forEach((tab) => tab.refresh())),
      vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) =>
        this.tabs.get(textEditor.document.uri.toString())?.scrolled(),
      ),
      vscode.workspace.onDidCloseTextDocument((document) => {
        // A change of language closes and opens the same document.
        if (document.isClosed) this.tabs.delete(document.uri.toString());
      }),
      ...MOVES.map((move) => this.command(move, (tab) => tab.move(move))),
      this.command('toggleTimes', (tab) => tab.toggleTimes()),
      this.command('search', (tab) => this.search(idOf(tab.uri))),
    );
  }

  async show(id: string): Promise<void> {
    await (await this.open(id)).move('latest');
  }

  async search(id: string): Promise<void> {
    const picked = await pickHit(this.source.folderOf(id), this.source.nameOf(id));
    if (!picked) return;
    const stillThere = await (await this.open(id)).goTo(picked.hit, picked.text);
    if (!stillThere) void vscode.window.showInformationMessage('That line is no longer in the transcript.');
  }

  dispose(): void {
    this.owned.dispose();
    this.tabs.clear();
  }

  private async open(id: string): Promise<TranscriptTab> {
    const editor = vscode.window.visibleTextEditors.find(
      ({ document: { uri } }) => uri.scheme === SCHEME && idOf(uri) === id,
    );
    const uri = editor?.document.uri ?? uriOf(id, this.source.nameOf(id));
    await vscode.window.showTextDocument(uri, { preview: false, viewColumn: editor?.viewColumn });
    return this.tabFor(uri);
  }

  private async textOf(uri: vscode.Uri): Promise<string> {
    const tab = this.tabFor(uri);
    await tab.loaded;
    return tab.text;
  }

  /** Made on demand, since VS Code also restores these tabs after a reload. */
  private tabFor(uri: vscode.Uri): TranscriptTab {
    const tab =
      this.tabs.get(uri.toString()) ??
      new TranscriptTab(uri, this.source.folderOf(idOf(uri)), this.styles, () => this.changed.fire(uri));
    this.tabs.set(uri.toString(), tab);
    return tab;
  }

  private tabsOf(id: string): TranscriptTab[] {
    return [...this.tabs.values()].filter(({ uri }) => idOf(uri) === id);
  }

  /** A button in an editor's title passes that editor's address. The palette passes nothing. */
  private command(name: string, run: (tab: TranscriptTab) => Promise<void>): vscode.Disposable {
    return vscode.commands.registerCommand(`termward.transcript.${name}`, async (clicked?: unknown) => {
      const uri = clicked instanceof vscode.Uri ? clicked : vscode.window.activeTextEditor?.document.uri;
      if (uri?.scheme === SCHEME) await run(this.tabFor(uri));
      else void vscode.window.showInformationMessage('Open a terminal’s transcript first.');
    });
  }
}

/** The path's last part is the tab's title. Its ending keeps a name such as `app.py` from choosing a language. */
function uriOf(id: string, name: string): vscode.Uri {
  const title = `${oneLine(name).replaceAll('/', '∕').replaceAll('\\', '⧵')} (transcript)`;
  return vscode.Uri.from({ scheme: SCHEME, path: `/${id}/${title}` });
}

/** The id becomes part of a file's path, and anyone can make up an address. */
function idOf(uri: vscode.Uri): string {
  const id = /^\/([\w-]+)\//.exec(uri.path)?.[1];
  if (!id) throw new Error('This is not the address of a Termward transcript.');
  return id;
}
