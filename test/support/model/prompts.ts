import { createHash } from 'node:crypto';

/** Every request repeats the conversation. This tells which of its prompts are new. */
export function trackPrompts() {
  const seen = new Set();
  const refused = new Set();
  return ({ session = '', entries }) => {
    const chain = createHash('sha256').update(session);
    const lastReply = entries.findLastIndex(({ reply }) => reply);
    const fresh = [];
    let key;
    for (const [index, { prompt }] of entries.entries()) {
      if (prompt === undefined) continue;
      // Claude adds a newline to an unanswered prompt when another follows it.
      key = chain.update(JSON.stringify(prompt.trimEnd())).copy().digest('hex');
      // A CLI drops an interrupted prompt from its history, so the same request is a retry only after an error.
      const again = index === entries.length - 1 && !refused.delete(key);
      if (index > lastReply && (again || !seen.has(key))) fresh.push(prompt);
      seen.add(key);
    }
    return { fresh, expectRetry: () => refused.add(key) };
  };
}
