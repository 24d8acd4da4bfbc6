// As much of the protobuf wire format as Cloud Storage's control service needs.

export type Fields = Record<number, string | number | Buffer | Buffer[] | undefined>;

export function varint(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}

export function encode(fields: Fields): Buffer {
  const parts = Object.entries(fields).flatMap(([number, given]) =>
    [given ?? []].flat().flatMap((value) => {
      if (typeof value === 'number')
        return Buffer.from([...varint(Number(number) * 8), ...varint(value)]);
      const bytes = Buffer.from(value);
      return [Buffer.from([...varint(Number(number) * 8 + 2), ...varint(bytes.length)]), bytes];
    }),
  );
  return Buffer.concat(parts);
}

/** Returns the fields that have a length, as text. The requests' numbers don't matter to us. */
export function decode(bytes: Buffer): Record<number, string | undefined> {
  const fields: Record<number, string> = {};
  let at = 0;
  const readVarint = (): number => {
    const byte = bytes[at++]!;
    return byte < 128 ? byte : byte - 128 + 128 * readVarint();
  };
  while (at < bytes.length) {
    const [tag, value] = [readVarint(), readVarint()];
    if (tag % 8 === 2) fields[tag >> 3] = bytes.toString('utf8', at, (at += value));
  }
  return fields;
}
