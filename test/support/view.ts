/** The Termward view in a workbench, used as a person does: with the mouse. */
export function viewOf({ page }) {
  const rows = page.locator('.sidebar .monaco-list-row');
  const row = (name) => rows.filter({ has: page.locator('.label-name').getByText(name, { exact: true }) });
  return {
    rows,
    row,
    open: () => page.locator('.activitybar .action-item a[aria-label^="Termward"]').click(),
    /** Waits until the row's description holds these words. */
    says: (name, words) => row(name).locator('.label-description', { hasText: words }).waitFor(),
    async press(name, action) {
      await row(name).hover();
      await row(name).getByRole('button', { name: action, exact: true }).click();
    },
    async menu(name, action) {
      await row(name).locator('.label-name').click({ button: 'right' });
      await chooseFromMenu(page, action);
    },
    notification: (text) => page.locator('.notification-toast', { hasText: text }),
  };
}

/** A menu ignores the mouse for its first moments, but never the keyboard. */
export async function chooseFromMenu(page, action) {
  const item = page.locator('.monaco-menu .action-item', { has: page.getByText(action, { exact: true }) });
  await item.hover();
  await item.and(page.locator('.focused')).waitFor();
  await page.keyboard.press('Enter');
}

/** Answers the input box that shows this prompt. */
export async function answer(page, prompt, text) {
  await page.locator('.quick-input-widget', { hasText: prompt }).waitFor();
  await page.locator('.quick-input-box input').fill(text);
  await page.keyboard.press('Enter');
}
