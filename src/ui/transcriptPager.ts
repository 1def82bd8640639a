import { textOf } from '../store/transcripts/format';
import { type Hit, type Page, PAGE_SIZE, pageFrom, type PageSize, startBefore } from '../store/transcripts/pages';
import { type Snapshot, takeSnapshot } from '../store/transcripts/snapshot';

/** Which page of a transcript a tab shows. Make one move at a time. */
export class TranscriptPager {
  page: Page = { items: [], from: 0, to: 0, hasEarlier: false, hasLater: false };

  constructor(
    private readonly folder: string,
    private readonly size = PAGE_SIZE,
  ) {}

  async first(): Promise<void> {
    this.page = await pageFrom(await takeSnapshot(this.folder), 0, this.size);
  }

  async earlier(): Promise<void> {
    await this.endAt(await takeSnapshot(this.folder), this.page.from);
  }

  async later(): Promise<void> {
    if (!this.page.hasLater) return this.latest();
    this.page = await pageFrom(await takeSnapshot(this.folder), this.page.to, this.size);
  }

  async latest(): Promise<void> {
    const snapshot = await takeSnapshot(this.folder);
    await this.endAt(snapshot, snapshot.end);
  }

  /**
   * Takes in new output. The last page keeps its start while it grows, so that nothing moves under the person's eyes.
   * At twice its size it moves on if they are `following`, and otherwise stays behind as an earlier page.
   */
  async refresh(following: boolean): Promise<void> {
    if (this.page.hasLater) return;
    const snapshot = await takeSnapshot(this.folder);
    if (this.page.from < snapshot.start && !following && this.page.items.length > 0) {
      this.page = { ...this.page, hasLater: true };
      return;
    }
    const grown = await pageFrom(snapshot, this.page.from, this.scaled(2));
    if (grown.hasLater && following) await this.endAt(snapshot, snapshot.end);
    else this.page = grown;
  }

  /** Returns the hit's index in the page, or -1 if it has been pruned or overwritten since it was found. */
  async goTo(hit: Hit): Promise<number> {
    const snapshot = await takeSnapshot(this.folder);
    const from = await startBefore(snapshot, hit.offset, this.scaled(0.5));
    this.page = await pageFrom(snapshot, from, this.size);
    if (this.indexOf(hit) < 0) this.page = await pageFrom(snapshot, hit.offset, this.size);
    return this.indexOf(hit);
  }

  /** A hit on the screen may have scrolled off since, but it is still the same number of records past its offset. */
  private indexOf({ offset, row, record }: Hit): number {
    const { items } = this.page;
    const same = (index: number): boolean => {
      const found = items[index]?.record;
      return found !== undefined && textOf(found) === textOf(record);
    };
    if (row === undefined) return items.findIndex((item, index) => item.offset === offset && same(index));
    const expected = items.findIndex((item) => item.offset >= offset) + row;
    return same(expected) ? expected : items.findIndex((item, index) => item.offset >= offset && same(index));
  }

  private async endAt(snapshot: Snapshot, offset: number): Promise<void> {
    this.page = await pageFrom(snapshot, await startBefore(snapshot, offset, this.size), this.size);
  }

  private scaled(factor: number): PageSize {
    return { records: this.size.records * factor, bytes: this.size.bytes * factor };
  }
}
