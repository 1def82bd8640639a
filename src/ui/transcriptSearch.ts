import * as vscode from 'vscode';
import { messageOf } from '../protocol/errors';
import { LIMITS } from '../protocol/limits';
import { findAll, type Hit } from '../store/transcripts/pages';
import { plainText } from './plainText';
import { describeHit } from './transcriptText';

interface Row extends vscode.QuickPickItem {
  hit?: Hit;
}

const MORE: Row = { label: '$(arrow-down) Show the next hits', alwaysShow: true };

/** Asks for a text, and lists where a transcript holds it as the search goes along. */
export async function pickHit(folder: string, name: string): Promise<{ hit: Hit; text: string } | undefined> {
  const title = `Search the transcript of ${plainText(name)}`;
  const text = await vscode.window.showInputBox({ title, prompt: 'Literal text. Upper and lower case differ.' });
  if (!text) return undefined;

  const search = new AbortController();
  const batches = findAll(folder, text, search.signal);
  const pick = vscode.window.createQuickPick<Row>();
  pick.title = title;
  pick.matchOnDescription = true;
  let found: Hit[] = [];
  let skipped = 0;
  let finished = false;

  const list = (): void => {
    const rows = found.slice(0, LIMITS.transcriptListedHits).map((hit) => ({ ...describeHit(hit.record, text), hit }));
    const [active] = pick.activeItems;
    pick.items = found.length > rows.length ? [...rows, MORE] : rows;
    const stillActive = rows.find(({ hit }) => hit === active?.hit);
    if (stillActive) pick.activeItems = [stillActive];
  };
  const fill = async (): Promise<void> => {
    pick.busy = true;
    pick.placeholder = 'Searching…';
    try {
      while (!finished && found.length <= LIMITS.transcriptListedHits) {
        const batch = await batches.next();
        if (batch.done) finished = true;
        else if (batch.value.length > 0) {
          found = found.concat(batch.value);
          list();
        }
      }
      const last = skipped + Math.min(found.length, LIMITS.transcriptListedHits);
      pick.placeholder =
        last > 0 ? `Hits ${skipped + 1} to ${last}, oldest first` : `No line holds “${plainText(text)}”`;
    } catch (error) {
      if (!search.signal.aborted) pick.placeholder = `The search failed: ${plainText(messageOf(error))}`;
    }
    pick.busy = false;
  };

  const hit = await new Promise<Hit | undefined>((resolve) => {
    pick.onDidHide(() => resolve(undefined));
    pick.onDidAccept(() => {
      const [row] = pick.selectedItems;
      if (row?.hit) return resolve(row.hit);
      if (!row || pick.busy) return;
      found = found.slice(LIMITS.transcriptListedHits);
      skipped += LIMITS.transcriptListedHits;
      list();
      void fill();
    });
    pick.show();
    void fill();
  });
  search.abort();
  pick.dispose();
  return hit && { hit, text };
}
