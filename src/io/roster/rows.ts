// Whether one row of a table is whole, and names someone.
import type { Problem } from '../../model/problem.js';
import {
  addressIn,
  canBeLogin,
  hasAt,
  looksLikeLogin,
  unwrap,
  whyNotAnAddress,
} from './address.js';
import type { Shape } from './columns.js';
import { UNCLOSED_QUOTE } from './delimited.js';
import { cellOf, describeColumn, filledCount, recursIn, type Row } from './grid.js';
import { countKnownHeaders, fold, isSummary, isTitle, namesIdentity } from './words.js';

const NOT_A_LOGIN = 'not an address or a login';

/** The fault of a row whose cells are not where the header says. */
export function breakIn(row: Row, shape: Shape): Problem | undefined {
  const { header, delimiter, address, team, gates, isChosen, usualWidth } = shape;
  if (swallowsRows(row, shape)) return UNCLOSED_QUOTE;

  const cell = cellOf(row, address);
  const hasAddress = addressIn(cell) !== undefined;
  const width = header?.cells.length ?? Infinity;
  const spills = row.cells.slice(width).some(Boolean) && (!hasAddress || team || gates.length > 0);
  // An empty last cell hides a spill, and a name that has moved right would pass for a login.
  const mayHaveMoved =
    !hasAddress &&
    address.index > 0 &&
    cell !== '' &&
    row.cells.length > Math.max(width, usualWidth);
  if (delimiter !== undefined && (spills || mayHaveMoved)) {
    return {
      message: `This row has ${row.cells.length} cells, and the header has ${width}.`,
      fix: 'Put double quotes around any cell that holds the separator, or add the missing header.',
    };
  }
  if (hasAddress) return undefined;

  const misplaced = row.cells.map(addressIn).find(Boolean);
  if (misplaced !== undefined && !isChosen && row.cells.length !== width) {
    return {
      message: `${misplaced} is not in ${describeColumn(address)}, where the other rows have theirs.`,
      fix: 'Give this row the same columns as the others, or delete it.',
    };
  }
  if (
    misplaced === undefined &&
    row.cells.some(namesIdentity) &&
    countKnownHeaders(row.cells) > 1
  ) {
    return {
      message: 'A second table starts here, with other columns.',
      fix: 'Join the tables under one header.',
    };
  }
  return undefined;
}

/** A stray quote pairs up with a later one, and makes one cell of all the rows between. */
export function swallowsRows(row: Row, { above, header, delimiter, address }: Shape): boolean {
  const breaksAt = row.cells.findIndex((text) => text.includes('\n'));
  if (delimiter === undefined || breaksAt === -1) return false;
  const cell = cellOf(row, address);
  const isOneAddress = cell.split('@').length === 2 && !cell.includes(delimiter);
  if (row !== header && cell.includes('\n') && !isOneAddress) return true;
  const width = header?.cells.length ?? 2;
  const isRowLike = (line: string): boolean => {
    const cells = line.split(delimiter);
    const candidates = cells.slice(address.index, address.index + 2);
    if (address.kind === 'login' && cells.length >= width)
      return candidates.some((cell) => addressIn(cell) ?? canBeLogin(unwrap(cell)));
    return candidates.some(addressIn) && !cells.every(addressIn);
  };
  const laterLines = (text: string): string[] => text.split('\n').slice(1);
  const joined = row.cells.join(delimiter);
  if (row === header || above.includes(row)) return laterLines(joined).some(isRowLike);
  // In a well-formed row, the cells after a long answer are its own and may hold other addresses.
  return breaksAt > address.index && row.cells.length === width
    ? row.cells.flatMap(laterLines).some(isRowLike)
    : joined.split('\n').filter(isRowLike).length > 1;
}

/** Says why the text of a row's address cell is neither an address nor a login, if it isn't. */
type IdentityCheck = (text: string, row: Row, name: string) => string | undefined;

export function identityCheck(shape: Shape): IdentityCheck {
  const { header, body, address, isChosen, usualWidth } = shape;
  const holdsAddresses = address.values.filter(hasAt).length * 2 >= address.values.length;
  const holdsLogins =
    address.kind === 'login' ||
    (isChosen && header !== undefined && address.kind !== 'name' && !holdsAddresses);
  const isOneColumn = header !== undefined && filledCount(header) === 1;
  const isForm = header?.cells.some((cell) => fold(cell) === 'timestamp') ?? false;

  return (text, row, name) => {
    const cell = cellOf(row, address);
    if (addressIn(text) !== undefined) return undefined;
    if (hasAt(cell)) return whyNotAnAddress(cell);
    const couldBeFigure = !/[a-z]/i.test(text) || isSummary(text);
    if (couldBeFigure && row.cells.some(isSummary)) return 'points or totals, not a student';
    if (cell === '') return 'no address';

    // A footer is alone on its row.
    if (holdsLogins && (filledCount(row) > 1 || (isOneColumn && !isTitle(text))))
      return canBeLogin(text) ? undefined : NOT_A_LOGIN;
    if (!looksLikeLogin(text)) return NOT_A_LOGIN;
    const mayBeRemark = (isForm || name.trim() !== '') && !echoes(text, name);
    const mayBeTitle = filledCount(row) === 1 && usualWidth > 1;
    const mayBeHeader = header === undefined && row === body[0] && !recursIn(body.slice(1), row);
    return holdsAddresses && (mayBeRemark || mayBeTitle || mayBeHeader)
      ? 'a word among addresses: if it is a login, write it in full'
      : undefined;
  };
}

/** A login has a digit or a piece of its owner's name; a remark such as "missing" has neither. */
function echoes(login: string, name: string): boolean {
  const pieces = name.split(/[\s,-]+/, 10).map((word) => fold(word).slice(0, 4));
  return (
    /\d/.test(login) || pieces.some((piece) => piece.length > 1 && fold(login).includes(piece))
  );
}
