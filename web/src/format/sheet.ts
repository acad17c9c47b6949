// A table as a file. Its text may come from the network, so it must stay text in a spreadsheet and a terminal.

export type Value = string | number | boolean | undefined;
type Fields = Record<string, Value>;

export interface Sheet {
  /** What it is of, such as its range and filter. */
  about: Fields;
  /** The fields of the rows that are written, in order. */
  columns: readonly string[];
  rows: readonly object[];
  total: Fields;
}

/** What could steer a terminal or reorder a line. */
const controls = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const escaped = (control: string) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;

/**
 * Text gets an apostrophe wherever a spreadsheet could see a formula begin: at the start, and after a
 * semicolon, on which it splits in many locales.
 */
function cell(value: Value): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = value.replace(controls, escaped).replace(/(^|;)(?=[\s"]*[=+\-@])/g, "$1'");
  return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The rows alone, so that a column can be summed. */
export function toCSV({ columns, rows }: Sheet): string {
  const lines = [columns, ...rows.map((row) => columns.map((column) => (row as Fields)[column]))];
  return lines.map((line) => `${line.map(cell).join(",")}\n`).join("");
}

export function toJSON({ about, columns, rows, total }: Sheet): string {
  const picked = rows.map((row) => Object.fromEntries(columns.map((name) => [name, (row as Fields)[name]])));
  // Within strings a newline is escaped already, so those that are left are the layout's.
  const text = JSON.stringify({ ...about, total, rows: picked }, null, 2);
  return `${text.replace(controls, (control) => (control === "\n" ? control : escaped(control)))}\n`;
}
