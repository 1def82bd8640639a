const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: 1000 };
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
/** Hours from UTC of the abbreviations that the `en-US` locale prints. */
const ABBREVIATIONS: Record<string, number> = {
  ...{ UTC: 0, GMT: 0, AST: -4, ADT: -3, EST: -5, EDT: -4, CST: -6, CDT: -5 },
  ...{ MST: -7, MDT: -6, PST: -8, PDT: -7, AKST: -9, AKDT: -8, HST: -10 },
};

const LEAD = /\b(?:resets?|try again|retry(?:ing)?|available again|continu(?:e|ing)(?: automatically)?|resumes?) /gi;
const TIMESTAMP = /\d{4}-\d\d-\d\dT[\d:.]{5,18}(?:Z|[+-]\d\d:\d\d)/;
const AMOUNT =
  /^(?:,? and |,? )?(\d{1,6}(?:\.\d{1,9})?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/i;
const MOMENT = new RegExp(
  '^(?:at |on )?(?:(?<tomorrow>tomorrow),? )?' +
    `(?:(?<weekday>${WEEKDAYS.join('|')})[a-z]{0,6},? )?` +
    `(?:(?<month>${MONTHS.join('|')})[a-z]{0,6} (?<day>\\d{1,2})(?:st|nd|rd|th)?,? (?:(?<year>\\d{4}),? )?)?` +
    '(?:at )?(?<hour>\\d{1,2})(?::(?<minute>\\d\\d))?(?::\\d\\d)? ?(?<half>am|pm)?\\b' +
    '(?: \\((?<zone>[\\w/+ -]{1,48})\\)| (?<short>[a-z]{3,4})\\b(?<shift>[+-]\\d{1,2}(?::\\d\\d)?)?)?',
  'i',
);

type Fields = Partial<Record<string, string>>;
/** How far a zone's clocks are ahead of UTC at an instant. */
type Offset = (instant: number) => number;

/** When a usage limit ends, by the first phrase such as "resets 3am (Europe/London)" or "try again in 2 hours". */
export function resetTimeOf(message: string, now: Date): Date | undefined {
  const text = message.replace(/\s+/g, ' ');
  const stamp = Date.parse(TIMESTAMP.exec(text)?.[0] ?? '');
  if (stamp > now.getTime()) return new Date(stamp);
  for (const lead of text.matchAll(LEAD)) {
    const rest = text.slice(lead.index + lead[0].length).slice(0, 120);
    const span = /^(?:in|after) (?:about |~)?/i.exec(rest);
    const instant = span ? after(rest.slice(span[0].length), now.getTime()) : at(rest, now.getTime());
    if (instant !== undefined && Number.isFinite(instant)) return new Date(instant);
  }
  return undefined;
}

function after(text: string, now: number): number | undefined {
  if (/^less than a minute/i.test(text)) return now + MINUTE;
  let [rest, total] = [text.replace(/^an? /i, '1 '), 0];
  for (let match = AMOUNT.exec(rest); match; match = AMOUNT.exec(rest)) {
    total += Number(match[1]) * (UNITS[match[2]?.charAt(0).toLowerCase() ?? ''] ?? 0);
    rest = rest.slice(match[0].length);
  }
  return total ? now + total : undefined;
}

function at(text: string, now: number): number | undefined {
  const fields: Fields | undefined = MOMENT.exec(text)?.groups;
  const [time, offset] = fields ? [timeOfDay(fields), offsetOf(fields)] : [];
  if (!fields || time === undefined || !offset) return undefined;
  const instants = daysOf(fields, now + offset(now)).map((day) => day + time - offset(day + time - offset(day + time)));
  if (fields.year) return instants[0];
  // The minute that is named has not passed until it is over, and a date that has passed is not next year's.
  return instants.find((instant) => instant > now - (fields.month ? 30 * DAY : MINUTE));
}

function timeOfDay({ hour, minute, half }: Fields): number | undefined {
  const [hours, minutes] = [Number(hour), Number(minute ?? 0)];
  if ((!half && !minute) || hours > (half ? 12 : 23) || minutes > 59) return undefined;
  return (half ? (hours % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : hours) * HOUR + minutes * MINUTE;
}

/** The midnights that may be meant, in order, on the zone's own clock. */
function daysOf({ tomorrow, weekday, month, day, year }: Fields, clock: number): number[] {
  if (month) {
    const current = new Date(clock).getUTCFullYear();
    const years = year ? [Number(year)] : [current - 1, current, current + 1];
    return years.map((each) => Date.UTC(each, MONTHS.indexOf(month.toLowerCase()), Number(day)));
  }
  const week = Array.from({ length: 8 }, (_, ahead) => clock - (clock % DAY) + ahead * DAY).slice(tomorrow ? 1 : 0);
  return weekday ? week.filter((each) => WEEKDAYS[new Date(each).getUTCDay()] === weekday.toLowerCase()) : week;
}

function offsetOf({ zone, short = '', shift = '+0' }: Fields): Offset | undefined {
  if (zone) return offsetIn(zone.replaceAll(' ', ''));
  const base = ABBREVIATIONS[short.toUpperCase()];
  if (base === undefined) return (instant) => -new Date(instant).getTimezoneOffset() * MINUTE;
  return () => base * HOUR + shiftOf(shift);
}

function shiftOf(shift: string): number {
  const [hours = 0, minutes = 0] = shift.slice(1).split(':').map(Number);
  return (shift.startsWith('-') ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
}

function offsetIn(timeZone: string): Offset | undefined {
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    return (instant) => shiftOf(format.format(instant).split('GMT')[1] || '+0');
  } catch {
    return undefined;
  }
}
